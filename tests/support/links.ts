import { expect } from "vitest";

/** A status that is tried again, with no wait to speak of. */
export const busy = (status = 503) =>
  new Response("", { status, headers: { "retry-after": "0.001" } });

/** A polygon from its corners. */
export const polygon = (...corners) => ({
  type: "Polygon",
  coordinates: [[...corners, corners[0]]],
});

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
