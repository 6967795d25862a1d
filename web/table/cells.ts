import type { Column } from "../../src/wire/values.ts";

const NUMERIC = /^(U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|FLOAT|DOUBLE|DECIMAL.*)$/i;
/** Whole numbers that label and do not count, which must not read as "2,024". */
const LABELS = /(^|[_\s])(year|yr|id|code|zip|postcode|fips|geoid|no)$/i;

const COORDINATES = /^(lon|lng|long|longitude|lat|latitude|x|y)$/i;

const amounts = new Intl.NumberFormat(undefined, { maximumFractionDigits: 4 });
const tinyAmounts = new Intl.NumberFormat(undefined, { maximumSignificantDigits: 4 });

export function isNumeric({ type }: Column): boolean {
  return NUMERIC.test(type);
}

/** A cell as text. Nothing is ever markup. */
export function formatCell(cell: unknown, { name }: Column): string {
  if (cell === null || cell === undefined) return "";
  if (typeof cell === "number") {
    if (LABELS.test(name) || COORDINATES.test(name)) return String(cell);
    return (Math.abs(cell) < 0.1 ? tinyAmounts : amounts).format(cell);
  }
  if (Array.isArray(cell) && cell.every((item) => typeof item !== "object")) return cell.join(", ");
  return typeof cell === "object" ? JSON.stringify(cell) : String(cell);
}

/** Columns for reading: no geometry, and a leading machine id moved out of the way of the name. */
export function readableColumns(columns: Column[]): Column[] {
  const isId = ({ name, type }: Column) => /^(overture_)?id$/.test(name) && type === "VARCHAR";
  const plain = columns.filter(({ type }) => !type.startsWith("GEOMETRY"));
  return [...plain.filter((column) => !isId(column)), ...plain.filter(isId)];
}
