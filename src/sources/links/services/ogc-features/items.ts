import { z } from "zod";
import { parseAddress } from "../../../../outbound/guarded-client.ts";
import { type Parameters, parameterOf, without, withParameters } from "../../address.ts";
import { collectionSchema, rowOf } from "../../geojson.ts";
import { digestOf } from "../../paging.ts";
import { ignoredFilter, incomplete } from "../../problems.ts";
import type { Feed, Field, Filter, LinkJob, Page, Selection } from "../../service.ts";
import { expecting, optionalText, unlessRefused } from "../../web.ts";
import { bindKnown } from "../../where/bind.ts";
import {
  type Condition,
  type Dialect,
  inAnyZone,
  requiredTests,
  rewrite,
  toSql,
} from "../../where/condition.ts";
import { proven } from "../../where/proven.ts";

export const PAGING = ["limit", "offset", "startindex"];
export const OWN = [...PAGING, "f", "crs", "resulttype"];

const PAGE_ROWS = 1000;
const SAMPLE_ROWS = 10;
const NO_SUCH_VALUE = "-987654321";

const CQL2: Dialect = {
  name: (column) => column,
  date: (text) => `TIMESTAMP('${text.replace(" ", "T")}Z')`,
};

export const links = z
  .array(z.object({ rel: optionalText, href: z.string(), type: optionalText, title: optionalText }))
  .catch([]);
const pageSchema = collectionSchema.extend({ links });

/** A collection's items. `queryables` are the columns that its server says that it can filter by. */
export async function openItems(url: URL, queryables: Field[], { web }: LinkJob): Promise<Feed> {
  const pasted = without(url, OWN);
  async function get(address: URL) {
    const reply = await web(address, {
      headers: { accept: "application/geo+json, application/json" },
    });
    return { ...expecting(pageSchema, reply), url: reply.url };
  }
  // A strict server refuses a format that it has no name for, and a limit above its own.
  const described = await unlessRefused(
    get(withParameters(pasted, { f: "json", limit: SAMPLE_ROWS })),
  );
  const sample = (described ?? (await get(pasted))).features.map(rowOf);
  const base = withParameters(pasted, { f: described && "json" });
  const finds = async (parameters: Parameters) =>
    Boolean(
      (await unlessRefused(get(withParameters(base, { ...parameters, limit: 1 }))))?.features
        .length,
    );

  for (const name of new Set(["filter", ...Object.keys(sample[0]?.properties ?? {})])) {
    if (
      parameterOf(pasted, name) &&
      (await finds({ [name]: name === "filter" ? "1 = 0" : NO_SUCH_VALUE }))
    )
      throw ignoredFilter(url, name);
  }

  /** As CQL, and for a server that has none, each word that must match as a parameter. The link's own stay. */
  function parametersFor(where: Condition | undefined, hasCql: boolean): Parameters {
    const words = requiredTests(where).filter(
      ({ operator, type }) => operator === "=" && type === "text",
    );
    const widened = rewrite(where, inAnyZone);
    const all = [
      ...words.map(({ column, values }) => [column, values[0]]),
      ["filter", hasCql && widened ? toSql(widened, CQL2) : undefined],
    ];
    return Object.fromEntries(
      all.filter(
        ([name]) => !OWN.includes(String(name).toLowerCase()) && !parameterOf(pasted, String(name)),
      ),
    );
  }

  async function select({ box, where }: Filter): Promise<Selection> {
    const known = rewrite(bindKnown(where, queryables), (test) => (test.fold ? undefined : test));
    const working = (hasCql: boolean) =>
      proven(known, sample, (test) => finds(parametersFor(test, hasCql)));
    const withCql = await working(true);
    const filter = withCql
      ? parametersFor(withCql, true)
      : parametersFor(await working(false), false);
    const address = withParameters(base, {
      bbox: parameterOf(pasted, "bbox") ?? box?.join(),
      ...filter,
    });
    const first =
      (await unlessRefused(get(withParameters(address, { limit: PAGE_ROWS })))) ??
      (await get(address));

    async function* pages(): AsyncGenerator<Page> {
      const seen = new Set<string>();
      for (let page = first; page.features.length > 0; ) {
        const rows = page.features.map(rowOf);
        const digest = digestOf(rows);
        if (seen.has(digest)) throw incomplete("The service's pages go round in a circle.");
        seen.add(digest);
        yield { rows };
        const next = page.links.find(
          ({ rel, type = "json" }) => rel === "next" && type.includes("json"),
        );
        if (!next) return;
        page = await get(carrying(parseAddress(next.href, page.url), first.url));
      }
    }
    return { total: first.numberMatched, pages: pages() };
  }
  return { hasShapes: true, select };
}

/** A link to the next page may have lost the format, a filter or a key. */
function carrying(next: URL, first: URL): URL {
  if (next.origin !== first.origin) return next;
  const lost = [...first.searchParams].filter(([name]) => !parameterOf(next, name));
  return lost.length ? withParameters(next, Object.fromEntries(lost)) : next;
}
