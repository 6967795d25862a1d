import { count, cut } from "../base/text.ts";
import type { Job } from "../duckdb/parquet.ts";
import { numbered, ROW, type StoredTable } from "../duckdb/stored-table.ts";
import type { Output } from "../wire/recipes.ts";
import type { ResultChange, RowExample } from "../wire/replays.ts";
import { cellsOf, marksOf, readMarks } from "./fingerprint.ts";

const EXAMPLES_OF_EACH = 5;
const MAX_CELLS_TOLD = 6;
const CHANGES = ["added", "removed", "altered"] as const;

/** The earlier rows themselves, or only their marks, or neither. */
export interface Earlier {
  table?: StoredTable;
  marks?: string;
}

interface Differing {
  change: RowExample["change"];
  total: number;
  /** Row numbers, earlier and now. */
  pairs: [number | null, number | null][];
}

type Recorded = Pick<Output, "name" | "rows" | "columns" | "rowKey">;

type Cells = Map<string, string | null>;

/** How a table differs from the one that a recipe recorded. */
export async function compareTables(
  output: Recorded,
  earlier: Earlier,
  table: StoredTable,
  job: Job,
): Promise<ResultChange> {
  const rows = { was: output.rows ?? 0, now: table.rows };
  const size =
    count(rows.was, "row") +
    (rows.was === rows.now ? "" : `, now ${rows.now.toLocaleString("en-US")}`);
  const describe = (words: string) =>
    [`${size}: ${words}`, ...columnChanges(output, table)].join("; ");
  const { name, rowKey } = output;
  const before = earlier.table
    ? marksOf(earlier.table, rowKey)
    : earlier.marks !== undefined && readMarks(earlier.marks);
  if (!before) {
    return {
      name,
      rows,
      examples: [],
      display: describe("replay the download to see which differ"),
    };
  }

  const isOneRow = rows.was === 1 && rows.now === 1;
  const differing = await job.engine.rows<Differing>(
    `SELECT CASE WHEN a.identity IS NULL THEN 'added' WHEN b.identity IS NULL THEN 'removed' ELSE 'altered' END AS change,
       count(*) AS total, min_by([a.number, b.number], coalesce(b.number, a.number, 0), ${EXAMPLES_OF_EACH}) AS pairs
     FROM ${before} a FULL JOIN ${marksOf(table, rowKey)} b ON ${isOneRow ? "true" : "a.identity = b.identity"}
     WHERE a.content IS DISTINCT FROM b.content GROUP BY 1 ORDER BY 1`,
    { signal: job.signal },
  );
  const counts = { added: 0, removed: 0, altered: 0 };
  for (const { change, total } of differing) counts[change] = total;

  const pairs = differing.flatMap(({ change, pairs }) =>
    pairs.map(([was, now]) => ({ change, was, now })),
  );
  const [then, present] = await Promise.all([
    readRows(
      earlier.table,
      pairs.map(({ was }) => was),
      job,
    ),
    readRows(
      table,
      pairs.map(({ now }) => now),
      job,
    ),
  ]);
  const examples = pairs.flatMap(({ change, was, now }) =>
    exampleOf(change, then.get(was), present.get(now), rowKey),
  );
  const tally = CHANGES.filter((change) => counts[change] > 0).map(
    (change) => `${counts[change].toLocaleString("en-US")} ${change}`,
  );
  return { name, rows, counts, examples, display: describe(tally.join(", ") || "the same cells") };
}

function columnChanges({ columns: before = [] }: Recorded, { columns }: StoredTable): string[] {
  const now = columns.map(({ name }) => name);
  const only = (these: string[], others: string[], what: string) => {
    const names = these.filter((name) => !others.includes(name));
    return names.length > 0 ? [`${what} ${cut(names.join(", "), 200)}`] : [];
  };
  return [...only(now, before, "new columns:"), ...only(before, now, "columns gone:")];
}

async function readRows(
  table: StoredTable | undefined,
  numbers: (number | null)[],
  { engine, signal }: Job,
): Promise<Map<number | null, Cells>> {
  const wanted = numbers.filter((number) => number !== null);
  if (!table || wanted.length === 0) return new Map();
  const rows = await engine.rows<{ number: number; cells: (string | null)[] }>(
    `SELECT ${ROW} AS number, ${cellsOf(table.columns)} AS cells FROM ${numbered(table)}
     WHERE ${ROW} IN (${wanted.join()})`,
    { signal },
  );
  const named = (cells: (string | null)[]): Cells =>
    new Map(table.columns.map(({ name }, index) => [name, cells[index] ?? null]));
  return new Map(rows.map(({ number, cells }) => [number, named(cells)]));
}

function exampleOf(
  change: RowExample["change"],
  was: Cells | undefined,
  now: Cells | undefined,
  rowKey = "",
): RowExample[] {
  const row = now ?? was;
  if (!row) return [];
  const label = row.get("name") ?? row.get(rowKey) ?? [...row.values()].slice(0, 3).join(", ");
  const short = (cell?: string | null) => (cell == null ? null : cut(cell, 80));
  const cells = [...(was && now ? now : [])]
    .filter(([column, cell]) => was?.has(column) && was.get(column) !== cell)
    .slice(0, MAX_CELLS_TOLD)
    .map(([column, cell]) => ({ column, was: short(was?.get(column)), now: short(cell) }));
  return [{ change, label: cut(label, 120), cells }];
}
