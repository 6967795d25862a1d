import { z } from "zod";
import { filtersIn, noteOnPaging, without, withParameters } from "../../address.ts";
import type { Field, Service } from "../../service.ts";
import { ifFitting, optionalText } from "../../web.ts";
import { isPlainName } from "../../where/condition.ts";
import { links, OWN, openItems, PAGING } from "./items.ts";

const PATH =
  /^(?<root>.*)\/collections(?:\/(?<id>[^/]+?)(?<items>\/items)?)?(?:\.(?:html|(?:geo)?json))?\/?$/;
const FILTERS = ["bbox", "datetime", "filter"];
const FILE = /\.(csv|tsv|xlsx?|zip|gz|gpkg|km[lz]|gpx|fgb|tiff?)$/i;

const described = z.object({
  id: z.string(),
  title: optionalText,
  itemType: optionalText,
  attribution: optionalText,
  license: optionalText,
  links,
});
const queryablesSchema = z.object({
  properties: z.record(
    z.string(),
    z.object({ type: optionalText, format: optionalText }).catch({}),
  ),
});

/** A landing page, its list of collections, one of them, or its items. */
export const ogcFeatures: Service = {
  recognises: ({ pathname }) => PATH.test(pathname) && !FILE.test(pathname),
  recognisesReply: (text) =>
    (/"FeatureCollection"/.test(text) && /"rel"\s*:\s*"next"/.test(text)) ||
    (/^\s*[{<]/.test(text) &&
      !/"FeatureCollection"/.test(text) &&
      /\/conformance\b/.test(text) &&
      /\/collections\b/.test(text)),
  async open(url, job) {
    const {
      root = url.pathname.replace(/\/$/, ""),
      id,
      items,
    } = PATH.exec(url.pathname)?.groups ?? {};
    const pasted = without(url, OWN);
    const at = (path: string) => new URL(`${url.origin}${root}${path}${pasted.search}`);
    const look = async <Content>(path: string, schema: z.ZodType<Content>) => {
      const address = withParameters(without(at(path), FILTERS), {
        f: "json",
      });
      return ifFitting(schema, await job.web(address, { headers: { accept: "application/json" } }));
    };

    if (!id) {
      const listed = await look("/collections", z.object({ collections: z.array(described) }));
      const isItems =
        !listed &&
        !PATH.test(url.pathname) &&
        (await look("", z.object({ features: z.array(z.unknown()) })));
      if (!listed)
        return isItems
          ? { feed: await openItems(url, [], job), filters: filtersIn(url, FILTERS) }
          : undefined;
      const choices = listed.collections
        .filter(
          ({ itemType = "feature", links }) =>
            itemType === "feature" && !links.some(({ rel }) => rel?.endsWith("/coverage")),
        )
        .map(({ id, title = id }) => ({
          id,
          label: title,
          link: at(`/collections/${encodeURIComponent(id)}`),
        }));
      return { choices };
    }
    const collection = await look(`/collections/${id}`, described);
    if (!collection && !items) return undefined;
    const queryables = Object.entries(
      (await look(`/collections/${id}/queryables`, queryablesSchema))?.properties ?? {},
    );
    const feed = await openItems(at(`/collections/${id}/items`), queryables.flatMap(fieldOf), job);
    const licence = collection?.links.find(({ rel }) => rel === "license");
    const about = {
      title: collection?.title ?? collection?.id ?? id,
      publisher:
        collection?.attribution ?? (await look("/", z.object({ title: z.string() })))?.title,
      licence: licence?.title ?? licence?.href ?? collection?.license,
    };
    const filters = filtersIn(pasted, [...FILTERS, ...queryables.map(([name]) => name)]);
    return { feed, about, filters, notes: noteOnPaging(url, PAGING) };
  },
};

function fieldOf([name, { type = "", format = "" }]: [
  string,
  { type?: string; format?: string },
]): Field[] {
  if (!isPlainName(name) || format.startsWith("geometry")) return [];
  if (format === "date-time") return [{ name, type: "date" }];
  // A server may call any column text, if it has not looked.
  return [{ name, type: /^(number|integer)$/.test(type) ? "number" : undefined }];
}
