import type { Job } from "../../../../duckdb/parquet.ts";
import { literal } from "../../../../duckdb/sql.ts";
import { numbered, ROW, type StoredTable } from "../../../../duckdb/stored-table.ts";
import { byTier, withForms } from "./keys.ts";
import { labels } from "./links.ts";
import type { Reading } from "./readings.ts";
import type { Boundaries, Scheme } from "./schemes.ts";

const SAMPLE_ROWS = 1000;
const MAX_NAMESAKES = 64;

/** How one reading of the sampled rows fits one of the boundaries' schemes. */
export interface Fit {
  reading: Reading;
  scheme: Scheme;
  cells: (string | null)[];
  /** For each row, the boundaries that it could be. Undefined where the scheme lacks its text. */
  hits: (number[] | undefined)[];
}

export interface KeyRequest {
  /** A key, and perhaps a column that tells namesakes apart; or the parts of a code. */
  on: string[];
  boundaryOn: string[];
}

export interface Sides {
  table: StoredTable;
  boundaries: Boundaries;
  /** From `boundaryKeys`. */
  keys: string;
}

/** Some expressions' values in rows from all through the table: a list for each expression. */
export async function sample(table: StoredTable, expressions: string[], { engine, signal }: Job) {
  const rows = await engine.rows<{ cells: (string | null)[] }>(
    `SELECT [${expressions.join(", ")}]::VARCHAR[] AS cells ${sampledRows(table)} ORDER BY ${ROW}`,
    { signal },
  );
  return expressions.map((_, at) => rows.map(({ cells }) => cells[at] ?? null));
}

/** By hash, since every tenth row of a table that repeats in tens would all be the same place. */
function sampledRows(table: StoredTable): string {
  return `FROM ${numbered(table)} WHERE hash(${ROW}) % ${Math.ceil(table.rows / SAMPLE_ROWS) || 1} = 0`;
}

/** Tries every reading against every scheme. Those with no hit are left out. */
export async function fitsOf(
  { table, boundaries, keys }: Sides,
  readings: Reading[],
  job: Job,
): Promise<Fit[]> {
  const expressions = readings.map(({ sql }) => sql);
  const isShared = ({ role }: Scheme) => role === "parent" || role === "group";
  const shared = [
    "NULL",
    ...boundaries.schemes.filter(isShared).map(({ name }) => literal(name)),
  ].join(", ");
  const texts = `(SELECT DISTINCT unnest([${expressions.join(", ")}]) AS text ${sampledRows(table)})`;
  const [cells, found] = await Promise.all([
    sample(table, expressions, job),
    job.engine.rows<{ scheme: string; text: string; boundaries: number[] }>(
      `WITH hits AS MATERIALIZED (
         SELECT DISTINCT text, scheme, boundary, coalesce(scheme IN (${shared}), false) AS is_shared
         FROM ${byTier(withForms(texts, boundaries))} JOIN ${keys} USING (tier, key))
       -- Of a state's counties, only those that some row could be are of any interest.
       SELECT text, scheme, coalesce(list(boundary ORDER BY boundary) FILTER (
           NOT is_shared OR boundary IN (SELECT boundary FROM hits WHERE NOT is_shared)), [])
         [:if(is_shared, -1, ${MAX_NAMESAKES})] AS boundaries
       FROM hits GROUP BY text, scheme, is_shared`,
      { signal: job.signal },
    ),
  ]);
  const hitsBy = new Map(
    found.map(({ scheme, text, boundaries }) => [`${scheme}\n${text}`, boundaries]),
  );
  return readings.flatMap((reading, at) =>
    boundaries.schemes.flatMap((scheme) => {
      const own = cells[at] ?? [];
      const hits = own.map((text) =>
        text === null ? undefined : hitsBy.get(`${scheme.name}\n${text}`),
      );
      return hits.some(Boolean) ? [{ reading, scheme, cells: own, hits }] : [];
    }),
  );
}

export const hitCount = ({ hits }: Fit): number => hits.filter(Boolean).length;

/** The share of the rows with a value that the scheme knows. */
export const coverage = (fit: Fit): number =>
  hitCount(fit) / fit.cells.filter((cell) => cell !== null).length;

/** The rows on which two fits both have something to say: those they agree on, and the rest. */
export function compare(a: Fit, b: Fit): { agreed: number; disputed: number[] } {
  const both = a.hits.flatMap((hits, row) => (hits && b.hits[row] ? [row] : []));
  const disputed = both.filter((row) => !a.hits[row]?.some((hit) => b.hits[row]?.includes(hit)));
  return { agreed: both.length - disputed.length, disputed };
}

/** How many rows get one boundary. A row that could be any of four counts a quarter. */
export function score({ hits }: Fit, qualifier?: Fit): number {
  return hits.reduce((sum: number, all = [], row) => {
    const within = all.filter((hit) => qualifier?.hits[row]?.includes(hit)).length;
    return sum + (all.length > 0 ? 1 / (within || all.length) : 0);
  }, 0);
}

export async function labelsOf(boundaries: Boundaries, numbers: number[], { engine, signal }: Job) {
  const rows = await engine.rows<{ boundary: number; label: string }>(
    `FROM ${labels(boundaries)} WHERE boundary IN (${[-1, ...numbers].join(", ")})`,
    { signal },
  );
  return numbers.map((number) => rows.find(({ boundary }) => boundary === number)?.label);
}
