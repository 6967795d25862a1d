import { z } from "zod";
import { parseJson } from "../../base/json.ts";
import { Problem } from "../../base/problem.ts";
import { cut } from "../../base/text.ts";
import { longitudeNear } from "../../geometry/ellipsoid.ts";
import { type Reply, type RequestOptions, request } from "../../outbound/request.ts";
import type { Bbox } from "../../wire/values.ts";

const linkSchema = z.object({
  rel: z.string(),
  href: z.string(),
  method: z.string().optional(),
  body: z.record(z.string(), z.unknown()).optional(),
  merge: z.boolean().optional(),
});

const itemSchema = z.object({
  id: z.string(),
  bbox: z.array(z.number()).optional(),
  properties: z.looseObject({ datetime: z.string().regex(/^\d{4}-\d\d-\d\dT/) }),
  assets: z.record(z.string(), z.object({ href: z.string() })),
});

const pageSchema = z.object({
  features: z.array(z.unknown()),
  links: z.array(linkSchema).default([]),
});

export type Item = z.output<typeof itemSchema>;

export interface Search {
  collection: string;
  bbox: Bbox;
  /** Anything else that the request should say. */
  parameters: Record<string, unknown>;
  mostItems: number;
}

const MAX_PAGES = 100;

/** Every page of a search, up to `mostItems`. Items that make no sense are left out. */
export async function search(root: string, asked: Search, signal: AbortSignal): Promise<Item[]> {
  const [west, south, east, north] = asked.bbox;
  // Across the date line, STAC has west greater than east.
  const bbox = [longitudeNear(west), south, longitudeNear(east), north];
  let body: object = { collections: [asked.collection], bbox, ...asked.parameters };
  let [url, method] = [`${root}/search`, "POST"];
  const items = new Map<string, Item>();

  for (let pages = 0; pages < MAX_PAGES && items.size < asked.mostItems; pages++) {
    const content = { body: JSON.stringify(body), headers: { "content-type": "application/json" } };
    const reply = await ask(url, { method, signal, ...(method === "POST" && content) });
    const { features, links } = readReply(reply, pageSchema, "The imagery catalogue");
    for (const feature of features) {
      const { data } = itemSchema.safeParse(feature);
      if (data) items.set(data.id, data);
    }
    const next = links.find(({ rel }) => rel === "next");
    if (!next || features.length === 0) break;
    [url, method] = [new URL(next.href, url).href, next.method ?? "GET"];
    body = next.merge ? { ...body, ...next.body } : (next.body ?? body);
  }
  return [...items.values()];
}

/** A request to a catalogue or its signing service. */
export async function ask(url: string, options: RequestOptions): Promise<Reply> {
  try {
    return await request(url, { timeoutMs: 40_000, ...options });
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    throw new Problem("stac_search_failed", `${error.message} Check the network, then try again.`);
  }
}

export function readReply<Shape>(reply: Reply, schema: z.ZodType<Shape>, service: string): Shape {
  const text = reply.body.toString();
  const { data } = schema.safeParse(reply.ok ? parseJson(text) : undefined);
  if (data) return data;
  const said = cut(text.replace(/\s+/g, " ").trim(), 200);
  const fault = reply.ok ? "gave a reply that makes no sense" : `answered ${reply.status}: ${said}`;
  throw new Problem("stac_search_failed", `${service} ${fault}. Try again in a minute.`);
}

export function dayOf(item: Item): string {
  return item.properties.datetime.slice(0, 10);
}

/** The address of an asset, if it can be read over HTTP. */
export function hrefOf(item: Item, asset: string): string | undefined {
  const href = item.assets[asset]?.href;
  return href && /^https?:\/\//.test(href) ? href : undefined;
}
