import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { Problem } from "../../base/problem.ts";
import { count } from "../../base/text.ts";
import { someNames } from "../../formats/reading/table.ts";
import type { Feed, Filter, LinkJob, Row, Selection } from "./service.ts";
import { isRefusal } from "./web.ts";

export interface Gathered {
  /** Gzipped JSON, as an upload may be. */
  path: string;
  rows: number;
  /** Those of the first row. */
  columns: string[];
  /** Columns of numbers in which some came as text, being too long to hold exactly. */
  inexact: Set<string>;
  crs?: string;
}

/** Writes every row of a feed to a file, or throws. */
export async function gather(feed: Feed, filter: Filter, job: LinkJob): Promise<Gathered> {
  const { total, pages } = await select(feed, filter);
  const { MAX_LINK_ROWS, MAX_UPLOAD_MB } = job.config;
  const refuse = (size: string) =>
    tooLarge(
      size,
      job,
      feed.fields?.map(({ name }) => name),
    );
  const limit = `the limit is ${MAX_LINK_ROWS.toLocaleString("en-US")} (MAX_LINK_ROWS)`;
  if (total && total > MAX_LINK_ROWS) throw refuse(`${count(total, "row")}, and ${limit}`);

  const gathered: Gathered = {
    path: await job.scratch("json.gz"),
    rows: 0,
    columns: [],
    inexact: new Set(),
  };
  const numbers = feed.fields?.filter(({ type }) => type === "number") ?? [];
  const seen = new Set<string | undefined>();
  let bytes = 0;
  let hasOverlapped = false;
  async function* text(): AsyncGenerator<string> {
    yield "[";
    if (total) job.progress(0, total);
    for await (const page of pages) {
      const rows = page.rows.filter(({ key }) => key === undefined || !seen.has(key));
      for (const { key } of rows) seen.add(key);
      hasOverlapped ||= rows.length < page.rows.length;
      if (hasOverlapped && total === undefined) throw unordered();
      if (!rows[0]) continue;
      const lines = `${gathered.rows ? "," : ""}\n${rows.map(lineOf).join(",\n")}`;
      if (gathered.rows === 0) gathered.columns = Object.keys(rows[0].properties);
      for (const { name } of numbers)
        if (rows.some(({ properties }) => typeof properties[name] === "string"))
          gathered.inexact.add(name);
      gathered.rows += rows.length;
      gathered.crs = page.crs;
      bytes += lines.length;
      if (gathered.rows > MAX_LINK_ROWS) throw refuse(`too many rows: ${limit}`);
      // The first tenth says enough about the rest.
      const scale =
        total && gathered.rows > total / 10 ? Math.max(1, total / gathered.rows / 2) : 1;
      if (bytes * scale > MAX_UPLOAD_MB * 1e6)
        throw refuse(`over ${MAX_UPLOAD_MB} MB, the most that is loaded (MAX_UPLOAD_MB)`);
      job.progress(gathered.rows, Math.max(total ?? 0, gathered.rows));
      yield lines;
    }
    yield "\n]\n";
  }

  try {
    await pipeline(text(), createGzip({ level: 1 }), createWriteStream(gathered.path));
  } catch (error) {
    const isMidway = gathered.rows > 0 && error instanceof Problem;
    if (!isMidway || !["load_failed", "unreachable"].includes(error.kind)) throw error;
    throw incomplete(`It failed after ${arrived(gathered.rows, total)}. ${error.message}`);
  }
  if (total !== undefined && gathered.rows < total)
    throw incomplete(
      `The service sent only ${arrived(gathered.rows, total)}. It may have changed meanwhile: try again.`,
    );
  if (hasOverlapped && gathered.rows !== total) throw unordered();
  return gathered;
}

/** Pages that overlap are in no fixed order, and only an exact total can show that no row was missed. */
function unordered(): Problem {
  return incomplete("The service sent some rows twice, so it may have left out others.");
}

/** A service that cannot take the condition can still send its rows, to be tested here. */
async function select(feed: Feed, filter: Filter): Promise<Selection> {
  try {
    return await feed.select(filter);
  } catch (error) {
    if (!filter.where || !isRefusal(error)) throw error;
    return feed.select({ box: filter.box });
  }
}

function lineOf({ properties, shape }: Row): string {
  if (shape === undefined) return JSON.stringify(properties);
  return JSON.stringify(
    shape === null || "type" in shape
      ? { type: "Feature", properties, geometry: shape }
      : { attributes: properties, geometry: shape },
  );
}

function arrived(rows: number, total: number | undefined): string {
  return total && total > rows
    ? `${rows.toLocaleString("en-US")} of ${count(total, "row")}`
    : count(rows, "row");
}

export function incomplete(why: string): Problem {
  return new Problem("incomplete", `${why} Nothing was stored.`, { status: 502 });
}

/** `size` completes "The link has …". */
export function tooLarge(size: string, { filter }: LinkJob, columns: string[] = []): Problem {
  const detail =
    filter.box || filter.where
      ? `Within as much of the filter as its service applies, the link has ${size}.`
      : `The link has ${size}.`;
  const listed = columns.length ? ` Its columns are ${someNames(columns, 40)}.` : "";
  return new Problem("too_large", detail, {
    status: 413,
    fixHint: `Take a part of it, with area or where.${listed}`,
  });
}

export function ignoredFilter({ host }: URL, parameter: string): Problem {
  return new Problem(
    "filter_ignored",
    `${host} ignores the link's ${parameter}, and would send every row. Take it out of the link, and give the condition as where.`,
  );
}
