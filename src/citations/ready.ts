import { identifier } from "../duckdb/sql.ts";
import type { ThreadValues } from "../state/values.ts";
import type { Value } from "../wire/values.ts";

const MAX_CELLS = 4;
const UNREMARKABLE = /(^|_)(id|lon|lat|longitude|latitude|confidence)$/i;

/** Citations of a table's size and first row, for a model that can copy one but not write one. */
export async function readyCitations(value: Value, values: ThreadValues): Promise<string[]> {
  const { name, table } = value;
  if (!table) return [];
  const [first = {}] = await values.rows(value, { limit: 1 });
  const isFigure = (cell: unknown) => typeof cell === "number";
  const cells = Object.entries(first).filter(([column]) => !UNREMARKABLE.test(column));
  const label = cells.find(([, cell]) => typeof cell === "string" && /^[^{}|\n]{1,80}$/.test(cell));
  const shown = [...(label ? [label] : []), ...cells.filter(([, cell]) => isFigure(cell))];
  const from = `FROM ${name}${table.rows > 1 ? " LIMIT 1" : ""}`;
  // The one row of a total, or of a place, counts nothing.
  const size = table.rows === 1 ? [] : [`{{${table.rows} | count(*) FROM ${name}}} rows`];
  return [
    ...size,
    ...shown.slice(0, MAX_CELLS).map(([column, cell]) => {
      const text = isFigure(cell) && Math.abs(cell) >= 1 ? Number(cell.toFixed(2)) : cell;
      return `{{${text} | ${identifier(column)} ${from}}}`;
    }),
  ];
}
