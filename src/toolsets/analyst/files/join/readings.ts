import { literal } from "../../../../duckdb/sql.ts";
import { countryCode } from "../../../../sources/gazetteer/countries.ts";
import { US_STATES } from "../../../../sources/gazetteer/us-states.ts";
import { isAreaHeader, isPostalHeader } from "./headers.ts";
import { type Boundaries, cellText } from "./schemes.ts";

/** One way to get a key out of a table's row. */
export interface Reading {
  columns: string[];
  sql: string;
  /** What was done to the cells, where that is worth telling. */
  how?: string;
}

/** A column's cells in the sampled rows. */
export interface SampledColumn {
  name: string;
  cells: (string | null)[];
}

/** A part may have lost this many leading zeros on every row. */
const MAX_LOST_ZEROS = 2;

/** Each column as it stands, and then the other ways to read them. */
export function readingsOf(
  columns: SampledColumn[],
  on: string[],
  boundaries: Boundaries,
): Reading[] {
  const parts = columns.filter(
    ({ name, cells }) =>
      (on.length > 0 ? on.includes(name) : isAreaHeader(name)) &&
      cells.every((cell) => cell === null || /^\d+$/.test(cell)),
  );
  return [
    ...columns.map(({ name }) => ({ columns: [name], sql: cellText(name) })),
    ...columns.flatMap((column) => [
      ...postalArea(column, boundaries),
      ...withoutCountry(column, boundaries),
    ]),
    ...(parts.length === 2 || parts.length === 3
      ? [parts, parts.toReversed()].flatMap(joinedCodes)
      : []),
  ];
}

/** ZIP+4 lies in its ZIP code, and a British or Canadian postcode in its first half. */
function postalArea({ name, cells }: SampledColumn, { schemes, builtIn }: Boundaries): Reading[] {
  const isPostal =
    isPostalHeader(name) ||
    schemes.some((scheme) => isPostalHeader(scheme.name)) ||
    cells.some((cell) => /^\d{5}-\d{4}$/.test(cell ?? ""));
  if (!isPostal || builtIn) return [];
  const pattern = String.raw`(?i)^(?:(\d{3,5})[- ]?\d{4}|([a-z]{1,2}\d[a-z\d]?) ?\d[a-z][a-z\d])$`;
  const sql = String.raw`regexp_replace(${cellText(name)}, '${pattern}', '\1\2')`;
  return [{ columns: [name], sql, how: "without the last part of a long postal code" }];
}

/** "Harris, Texas, US". Only one country may be named, as it then tells no rows apart. */
function withoutCountry({ name, cells }: SampledColumn, { builtIn }: Boundaries): Reading[] {
  if (builtIn && !builtIn.country) return [];
  const ends = cells.flatMap((cell) => {
    const parts = cell?.split(/[,;/|]| - /).map((part) => part.trim()) ?? [];
    return parts.length > 1 ? [parts[0] ?? "", parts.at(-1) ?? ""] : [];
  });
  const codeOf = (text: string) => (text === "US" ? text : countryCode(text));
  const countries = [...new Set(ends)].filter((text) =>
    builtIn
      ? codeOf(text) === builtIn.country
      : codeOf(text) && !US_STATES.some(({ name }) => name === text),
  );
  if (new Set(countries.map(codeOf)).size !== 1) return [];
  const [named, gap] = [
    countries.map((text) => `\\Q${text}\\E`).join("|"),
    String.raw`\s*([,;/|]| - )\s*`,
  ];
  const pattern = literal(`^(${named})${gap}|${gap}(${named})$`);
  return [{ columns: [name], sql: `regexp_replace(${cellText(name)}, ${pattern}, '')` }];
}

/** A code whose parts are in separate columns: state 48 and county 201 are 48201. */
function joinedCodes(parts: SampledColumn[]): Reading[] {
  const [first, ...others] = parts;
  if (!first) return [];
  const expressions = others.reduce(
    (heads, { name, cells }) => {
      const longest = Math.max(...cells.map((cell) => cell?.length ?? 0));
      const isPadded = cells.some((cell) => /^0\d/.test(cell ?? ""));
      const widths = Array.from(
        { length: isPadded ? 1 : MAX_LOST_ZEROS + 1 },
        (_, more) => longest + more,
      );
      const part = cellText(name);
      return heads.flatMap((head) =>
        widths.map((width) => `${head} || repeat('0', ${width} - length(${part})) || ${part}`),
      );
    },
    [cellText(first.name)],
  );
  return expressions.map((sql) => ({ columns: parts.map(({ name }) => name), sql }));
}
