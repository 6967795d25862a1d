import type { Engine } from "../duckdb/engine.ts";
import { identifier, readParquet } from "../duckdb/sql.ts";
import type { TableOptions } from "../state/drafts.ts";
import { previewedColumns } from "../state/preview.ts";
import type { ThreadValues } from "../state/values.ts";
import type { Value } from "../wire/values.ts";

const MAX_CELLS = 4;
const UNREMARKABLE = /(^|_)(id|lon|lat|longitude|latitude|confidence)$/i;

/** Citations of a table's size and of its preview's first row, for a model that can copy one but not write one. */
export async function readyCitations(
  value: Value,
  { previewColumns, previewBy }: TableOptions,
  { values, engine }: { values: ThreadValues; engine: Engine },
): Promise<string[]> {
  const { name, table } = value;
  if (!table) return [];
  const order = previewBy ? ` ORDER BY ${identifier(previewBy)}` : "";
  const [first = {}] = await engine.rows(
    `FROM ${readParquet(await values.file(value))}${order} LIMIT 1`,
  );
  const isFigure = (cell: unknown) => typeof cell === "number";
  const cells = previewedColumns(value, previewColumns)
    .filter((column) => !UNREMARKABLE.test(column.name))
    .map((column) => [column.name, first[column.name]] as const);
  const label = cells.find(([, cell]) => typeof cell === "string" && /^[^{}|\n]{1,80}$/.test(cell));
  const shown = [...(label ? [label] : []), ...cells.filter(([, cell]) => isFigure(cell))];
  const from = `FROM ${name}${table.rows > 1 ? `${order} LIMIT 1` : ""}`;
  // The one row of a total, or of a place, counts nothing.
  const size = table.rows === 1 ? [] : [`{{${table.rows} | count(*) FROM ${name}}} rows`];
  return [
    ...size,
    ...shown.slice(0, MAX_CELLS).map(([column, cell]) => {
      return `{{${isFigure(cell) ? rounded(cell) : cell} | ${identifier(column)} ${from}}}`;
    }),
  ];
}

/** In plain digits. What is not whole keeps a decimal, so that it does not look exact. */
function rounded(figure: number): string {
  const digits =
    Math.abs(figure) < 1
      ? { maximumSignificantDigits: 3 }
      : { minimumFractionDigits: Number.isInteger(figure) ? 0 : 1, maximumFractionDigits: 2 };
  return figure.toLocaleString("en-US", { useGrouping: false, ...digits });
}
