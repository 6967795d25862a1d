import { writeFile } from "node:fs/promises";
import pLimit from "p-limit";
import { z } from "zod";
import { parseJson } from "../../base/json.ts";
import { Problem } from "../../base/problem.ts";
import { withScratch } from "../../base/scratch.ts";
import { elementsIn } from "../../base/xml.ts";
import type { Config } from "../../config/index.ts";
import type { Engine } from "../../duckdb/engine.ts";
import { readParquet } from "../../duckdb/sql.ts";
import { request } from "../../outbound/request.ts";
import { type Bbox, bboxSchema } from "../../wire/values.ts";
import { type RemoteFile, refused } from "./ranges.ts";
import { releaseIn } from "./selection.ts";
import type { FlatTable } from "./tables.ts";

export interface IndexedFile extends RemoteFile {
  /** Unknown when the file was found by listing the bucket. */
  box?: Bbox;
}

/** With no index every footer must be read, which is bearable for places but not for buildings. */
const MAX_LISTED_FILES = 64;

const catalogSchema = z.object({ latest: z.string() });
const collectionSchema = z.object({
  links: z.array(z.object({ rel: z.string(), href: z.string() })),
});
const itemSchema = z.object({
  bbox: bboxSchema,
  properties: z.object({ num_row_groups: z.number().optional() }).optional(),
  assets: z.object({ aws: z.object({ href: z.string() }) }),
});

/** Asks Overture's catalogue, and failing that its bucket, what there is. Caches nothing. */
export function createCatalogue({ config, engine }: { config: Config; engine: Engine }) {
  const { OVERTURE_STAC_URL: stac, OVERTURE_BUCKET_URL: bucket } = config;

  /** The text of each `Key` or `Prefix` in a listing of the bucket. */
  async function list(name: "Key" | "Prefix", query: string, signal?: AbortSignal) {
    const url = `${bucket}/?list-type=2&${query}`;
    const xml = String(await get(url, signal));
    if (!xml.includes("<ListBucketResult")) throw notTheCatalogue(url);
    return elementsIn(xml, name).map(({ text }) => text);
  }

  async function fromIndex(release: string, { type }: FlatTable, signal: AbortSignal) {
    const url = `${stac}/${release}/collections.parquet`;
    const body = await get(url, signal);
    return withScratch(config.cacheDir, async (scratch) => {
      const file = await scratch("parquet");
      await writeFile(file, body);
      const files = await engine.rows<Required<IndexedFile>>(
        `SELECT assets.aws.href AS url, num_row_groups AS rowGroups,
           [bbox.xmin, bbox.ymin, bbox.xmax, bbox.ymax] AS box
         FROM ${readParquet(file)} WHERE collection = $type ORDER BY url`,
        { parameters: { type }, signal },
      );
      return files.map((indexed) => ({ ...indexed, url: overHttp(indexed.url, url) }));
    });
  }

  async function fromItems(release: string, { theme, type }: FlatTable, signal: AbortSignal) {
    const url = `${stac}/${release}/${theme}/${type}/collection.json`;
    const { links } = await getJson(url, collectionSchema, signal);
    const items = links.filter(({ rel }) => rel === "item").map(({ href }) => new URL(href, url));
    return pLimit(16).map(items, async ({ href }) => {
      const { bbox, properties, assets } = await getJson(href, itemSchema, signal);
      return {
        url: overHttp(assets.aws.href, href),
        box: bbox,
        rowGroups: properties?.num_row_groups,
      };
    });
  }

  async function fromListing(release: string, { theme, type }: FlatTable, signal: AbortSignal) {
    const prefix = encodeURIComponent(`release/${release}/theme=${theme}/type=${type}/`);
    const listed = await list("Key", `prefix=${prefix}`, signal);
    const keys = listed.filter((key) => key.endsWith(".parquet"));
    if (keys.length > MAX_LISTED_FILES)
      throw new Problem(
        "unreachable",
        `Overture's catalogue is needed to find ${theme}, and is down.`,
      );
    return keys.length > 0 ? keys.map((key) => ({ url: `${bucket}/${key}` })) : undefined;
  }

  function overHttp(href: string, base: string): string {
    return new URL(href.replace(/^s3:\/\/[^/]+/, bucket ?? "$&"), base).href;
  }

  return {
    async newestRelease(signal?: AbortSignal): Promise<string> {
      const fromCatalog = async () => [
        (await getJson(`${stac}/catalog.json`, catalogSchema, signal)).latest,
      ];
      const fromBucket = () => list("Prefix", "prefix=release/&delimiter=/", signal);
      const named = await firstAnswer([stac && fromCatalog, bucket && fromBucket], signal);
      const [newest] = newestFirst(named ?? []);
      if (!newest) throw new Problem("unreachable", "Overture lists no release.");
      return newest;
    },

    async files(release: string, table: FlatTable, signal: AbortSignal): Promise<IndexedFile[]> {
      const ways = [stac && fromIndex, stac && fromItems, bucket && fromListing];
      let isPublished = false;
      // An index may lack a type that the release has, so an empty one is no answer.
      const attempt = async (way: typeof fromIndex | typeof fromItems | typeof fromListing) => {
        const files = await way(release, table, signal);
        isPublished ||= files !== undefined;
        return files?.length ? files : undefined;
      };
      const files = await firstAnswer<IndexedFile[]>(
        ways.map((way) => way && (() => attempt(way))),
        signal,
      );
      if (files) return files;
      if (isPublished)
        throw new Problem("unavailable", `Overture's release ${release} lists no ${table.theme}.`);
      throw new Problem("source_missing", `Overture has no ${table.theme} in release ${release}.`);
    },
  };
}

/** The releases that the texts name. */
export function newestFirst(texts: string[]): string[] {
  return texts
    .flatMap((text) => releaseIn(text) ?? [])
    .sort((a, b) => b.localeCompare(a, "en", { numeric: true }));
}

/** Tries each way in turn. Undefined when they say that it is not there; throws when none could say. */
async function firstAnswer<Answer>(
  ways: ((() => Promise<Answer | undefined>) | "" | undefined)[],
  signal?: AbortSignal,
): Promise<Answer | undefined> {
  let failure: unknown;
  for (const way of ways) {
    if (!way) continue;
    try {
      const answer = await way();
      if (answer) return answer;
      failure = undefined;
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof Problem && error.kind === "source_missing")) failure ??= error;
    }
  }
  if (failure) throw failure;
  return undefined;
}

async function get(url: string, signal?: AbortSignal): Promise<Buffer> {
  const reply = await request(url, { signal, timeoutMs: 5000, retries: 1 });
  if (reply.status === 404) throw new Problem("source_missing", "It is not there.");
  if (!reply.ok) throw refused(url, `status ${reply.status}`);
  return reply.body;
}

async function getJson<Content>(url: string, schema: z.ZodType<Content>, signal?: AbortSignal) {
  const { data } = schema.safeParse(parseJson(String(await get(url, signal))));
  if (!data) throw notTheCatalogue(url);
  return data;
}

const notTheCatalogue = (url: string) => refused(url, "something other than Overture's catalogue");
