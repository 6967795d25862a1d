import { expect } from "vitest";
import { box } from "./files.ts";

/** A status that is tried again, with no wait to speak of. */
export const busy = (status = 503) =>
  new Response("", { status, headers: { "retry-after": "0.001" } });

/** `load_url` as a user's program calls it, each time in a new thread. `area` is given as GeoJSON. */
export function linksIn(app) {
  async function attempt(url, { area, ...others } = {}) {
    const thread = app.thread();
    if (area) await app.json(`${thread.path}/drawings`, { json: { geojson: area } });
    const call = await thread.attempt("load_url", {
      url,
      area: area && "@state:drawing_1",
      ...others,
    });
    const values = (await thread.values()).filter(({ name }) => name !== "drawing_1");
    return { thread, call, values };
  }
  return {
    /** `{rows, shapes, value, text, thread}`, and `types` by column. */
    async load(url, options) {
      const { thread, call, values } = await attempt(url, options);
      if (call.error) throw new Error(call.text);
      const [value] = values;
      const content = await thread.value(value.name);
      return {
        thread,
        value,
        values,
        text: call.text,
        rows: content.features?.map(({ properties }) => properties) ?? content,
        shapes: content.features?.map(({ geometry }) => geometry),
        types: Object.fromEntries(value.table.columns.map(({ name, type }) => [name, type])),
      };
    },
    /** The failure, after which nothing may have been stored. */
    async refusal(url, options) {
      const { call, values } = await attempt(url, options);
      expect(values).toEqual([]);
      return call;
    },
  };
}

/** Wells on a line across the Netherlands, 0.01° of longitude apart. */
export function wells(rows = 25) {
  return Array.from({ length: rows }, (_, at) => ({
    type: "Feature",
    id: at + 1,
    properties: {
      well: at + 1,
      name: `Put ${at} é`,
      kind: ["Dry & old", "Fresh", "Salt"][at % 3],
      code: String(at % 3).padStart(2, "0"),
      depth: at * 1.5,
      drilled: new Date(Date.UTC(2020, 0, at + 1)).toISOString().slice(0, 10),
    },
    geometry: { type: "Point", coordinates: [(400 + at) / 100, (10_400 + at) / 200] },
  }));
}

/** A filter for `wells()`, and the numbers of those that meet it. */
export const SOME_WELLS = {
  filter: { area: box(4.045, 51.9, 4.205, 52.2), where: "kind = 'Dry & old' AND depth > 10" },
  numbers: [10, 13, 16, 19],
};
