import { count } from "../../base/text.ts";
import { agrees, significantDigits } from "./figures.ts";
import type { Mention } from "./mentions.ts";
import type { Prose, Statement } from "./prose.ts";
import {
  type NumericColumn,
  numberIn,
  type Sheet,
  type Summary,
  summarise,
  tallyKey,
} from "./sheets.ts";
import { PLAIN, type Trace } from "./trace.ts";
import { contains, isYear, keywords } from "./words.ts";

/** With no name beside it, a figure is looked for only among this many rows. */
const UNNAMED_ROWS = 25;
const MOST_LISTED_ROWS = 500;

const CUES = {
  sum: /\b(total(s|l?ing)?|sum|together|combined|altogether|overall|in all|across|between them|all|insgesamt|au total)\b/i,
  mean: /\b(average[sd]?|averaging|mean|typical(ly)?)\b/i,
  median: /\b(median|typical(ly)?|half)\b/i,
  min: /\b(\w{3,}est|min(imum)?|least|rang\w+|from|between)\b/i,
  max: /\b(\w{3,}est|max(imum)?|most|rang\w+|to|between|peak\w*|top|all)\b/i,
};

type Aggregate = keyof typeof CUES;

const AGGREGATE_NAMES = {
  sum: "total",
  mean: "mean",
  median: "median",
  min: "lowest",
  max: "highest",
};
const SHARE_LIKE = /percent|rate|ratio|cover|cloud|change|growth|fraction|confidence|proportion/;

/** The columns that a statement could be about: none of them fits its words worse than another does. */
export function fittingColumns(
  sheet: Sheet,
  { figure, weights, wording }: Statement,
): NumericColumn[] {
  const isRate = figure.per !== undefined || weights.has("rate") || weights.has("density");
  const scored = sheet.numeric.flatMap((column) => {
    const { unit, words, name } = column;
    const columnIsRate = column.per !== undefined || /rate|density|per_/i.test(name);
    if (unit && figure.unit && unit.dimension !== figure.unit.dimension) return [];
    // "12 cafes" is not a distance of 12 m, and "40%" is not a count of 40.
    if (
      unit &&
      !figure.unit &&
      figure.noun.length > 0 &&
      !figure.noun.some((word) => words.includes(word))
    )
      return [];
    const isWholeNumbers = [...sheet.rows.values()].every((row) =>
      Number.isInteger(numberIn(row[name]) ?? 0),
    );
    const measuresNothing =
      isWholeNumbers &&
      !SHARE_LIKE.test(words.join(" ")) &&
      !/distance|area|length|height|radius|elev|depth|size/.test(words.join(" "));
    if (figure.unit && !unit && measuresNothing) return [];
    if (figure.per !== undefined && !columnIsRate && isWholeNumbers) return [];
    const years = words.filter((word) => isYear(Number(word)));
    const saidYears = keywords(wording).filter((word) => isYear(Number(word)));
    if (years.length > 0 && saidYears.length > 0 && !years.some((year) => saidYears.includes(year)))
      return [];

    // For "12 evictions", `evictions` fits better than `evictions_per_1000_renters`.
    const fit = words.reduce((sum, word) => sum + (weights.get(word) ?? -0.1), 0);
    const byUnit = unit && figure.unit ? 2 : 0;
    const byRate = columnIsRate ? (figure.per !== undefined ? 3 : isRate ? 0 : -1) : 0;
    return [{ column, score: fit + byUnit + byRate }];
  });
  const best = Math.max(...scored.map(({ score }) => score));
  return scored.filter(({ score }) => best < 1 || score > best - 0.45).map(({ column }) => column);
}

export function traceInSheet(sheet: Sheet, statement: Statement, prose: Prose): Trace | undefined {
  const { mentions, isClose } = prose.subjectsOf(statement, sheet);
  const columns = fittingColumns(sheet, statement);
  // "14 cafes" names the whole search, though `cafe` is also a label within it.
  const namesOneRow =
    isClose &&
    mentions.some((mention) => contains(statement.clause, mention) && !describesAll(mention));
  const mayBeOfAll = !namesOneRow || CUES.sum.test(prose.slice(statement.clause));
  return (
    (mentions.length > 0 ? inNamedRows(sheet, statement, columns, mentions) : undefined) ??
    (mayBeOfAll ? inWholeSheet(sheet, statement, columns, prose, mentions.length > 0) : undefined)
  );
}

export function describesAll({ sheet, label, rows }: Mention): boolean {
  return (
    (sheet.isWhole && rows.length === sheet.total) ||
    keywords(label).every((word) => sheet.subject.words.has(word))
  );
}

/** The rows that have every label mentioned; failing that, the most particular label alone. */
export function rowsNamed(mentions: Mention[]): number[] {
  const [first, ...others] = mentions.toSorted((a, b) => a.rows.length - b.rows.length);
  const shared = first?.rows.filter((row) => others.every(({ rows }) => rows.includes(row))) ?? [];
  return shared.length > 0 ? shared : (first?.rows ?? []);
}

function inNamedRows(
  sheet: Sheet,
  statement: Statement,
  columns: NumericColumn[],
  mentions: Mention[],
): Trace | undefined {
  const { figure } = statement;
  const rows = rowsNamed(mentions);
  const label = mentions.map((mention) => mention.label).join(", ");
  const name = sheet.value.name;

  // One of many rows with that label could match by chance, unless the figure is a long one.
  if (rows.length <= 3 || significantDigits(figure) > 2 || figure.unit) {
    const cell = inCells(sheet, statement, columns, rows.slice(0, UNNAMED_ROWS), ` for ${label}`);
    if (cell) return cell;
  }
  for (const group of sheet.isInvented
    ? []
    : [{ ...mentions[0], rows, label, column: "" }, ...mentions]) {
    const size = sheet.isWhole
      ? group.rows.length
      : sheet.tallies.get(tallyKey(group.column, group.label));
    const source = { name, ...(sheet.isWhole && { rows: group.rows }) };
    if (
      size === undefined ||
      (size === 1 && columns.some(({ words }) => figure.noun.some((word) => words.includes(word))))
    )
      continue;
    if (!figure.unit && figure.per === undefined && agrees(figure, size, PLAIN)) {
      return {
        status: "derived",
        value: size,
        measure: PLAIN,
        source: { ...source, how: `the number of rows in ${name} for ${group.label}` },
      };
    }
    if (
      figure.unit?.dimension === "share" &&
      size > 1 &&
      agrees(figure, size / sheet.total, WHOLES)
    ) {
      const how = `${size} of the ${count(sheet.total, "row")} in ${name}`;
      return {
        status: "derived",
        value: size / sheet.total,
        measure: WHOLES,
        source: { ...source, how },
      };
    }
  }
  if (!sheet.isWhole || rows.length < 2) return undefined;
  return inAggregates(sheet, statement, columns, rows, ` for ${label}`);
}

export const WHOLES = { scale: 1, unit: { dimension: "share", size: 1 } } as const;

function inWholeSheet(
  sheet: Sheet,
  statement: Statement,
  columns: NumericColumn[],
  prose: Prose,
  hasSubject: boolean,
): Trace | undefined {
  const { figure, clause } = statement;
  const rows = [...sheet.rows.keys()];
  // A name that is not this table's means that the figure is not this table's either.
  const namesSomething =
    hasSubject ||
    /(?<=[\p{Ll},] |^[\s*\d.|-]*)\p{Lu}\p{Ll}+(?=[^.]*\b(has|had|with|is|at)\b|[*:(|]| [(|–—-])/u.test(
      prose.slice(clause).replace(/^\W*(The|There|That|This|It|In|Of)\b/, ""),
    );
  const isNameless = sheet.labelling.length === 0;
  const mayBeAnyRow =
    sheet.total === 1 ||
    (sheet.total <= UNNAMED_ROWS &&
      (isNameless || (!namesSomething && significantDigits(figure) > 2)));
  return (
    (mayBeAnyRow ? inCells(sheet, statement, columns, rows, "") : undefined) ??
    (sheet.total > 1 ? inAggregates(sheet, statement, columns, undefined, "") : undefined)
  );
}

function inCells(
  sheet: Sheet,
  { figure }: Statement,
  columns: NumericColumn[],
  rows: number[],
  which: string,
): Trace | undefined {
  for (const column of columns) {
    for (const row of rows) {
      const cell = sheet.rows.get(row)?.[column.name];
      const value = typeof cell === "boolean" ? undefined : numberIn(cell);
      // "Fell by 12" and "122.4° W" say the sign in words.
      if (
        value === undefined ||
        ![value, Math.abs(value)].some((signed) => agrees(figure, signed, column))
      )
        continue;
      const { name } = sheet.value;
      return {
        status: "supported",
        value,
        measure: column,
        source: {
          name,
          rows: [row],
          column: column.name,
          how: `${column.name}${which} in ${name}`,
        },
      };
    }
  }
  return undefined;
}

/** Over the rows given, or else over all. The words must say which step was taken. */
function inAggregates(
  sheet: Sheet,
  statement: Statement,
  columns: NumericColumn[],
  rows: number[] | undefined,
  which: string,
): Trace | undefined {
  const { figure, wording } = statement;
  const { name } = sheet.value;
  for (const column of columns) {
    const cellOf = (row: number) => sheet.rows.get(row)?.[column.name];
    const summary = rows ? summarise(rows.map(cellOf)) : sheet.summaries.get(column.name);
    const isNamed = figure.noun.some((word) => column.words.includes(word));
    for (const [aggregate, value] of aggregatesOf(summary)) {
      const isSaid =
        CUES[aggregate].test(wording) ||
        (aggregate === "sum" && (isNamed || significantDigits(figure) > 2));
      if (!isSaid || !agrees(figure, value, column)) continue;
      const isOneCell = aggregate === "min" || aggregate === "max";
      const candidates = rows ?? [...sheet.rows.keys()];
      const holding = isOneCell
        ? candidates.filter((row) => numberIn(cellOf(row)) === value)
        : rows;
      const how = `the ${AGGREGATE_NAMES[aggregate]} ${isOneCell ? "" : "of "}${column.name}${which} in ${name}`;
      const source = {
        name,
        column: column.name,
        how,
        ...(holding?.length && { rows: holding.slice(0, MOST_LISTED_ROWS) }),
      };
      return { status: isOneCell ? "supported" : "derived", value, measure: column, source };
    }
  }
  return undefined;
}

function aggregatesOf(summary: Summary | undefined): [Aggregate, number][] {
  if (!summary) return [];
  const { sum, min, max, median = Number.NaN } = summary;
  return [
    ["sum", sum],
    ["mean", sum / summary.count],
    ["median", median],
    ["min", min],
    ["max", max],
  ];
}

/** "14 cafes", for a table of 14 rows. `others` is what the thread's other results are about. */
export function traceRowCount(
  sheet: Sheet,
  statement: Statement,
  prose: Prose,
  others: Set<string>,
): Trace | undefined {
  const { figure, clause } = statement;
  if (
    sheet.isInvented ||
    figure.unit ||
    figure.per !== undefined ||
    !agrees(figure, sheet.total, PLAIN)
  )
    return undefined;
  const { mentions } = prose.subjectsOf(statement, sheet);
  const isOfTotal =
    /\b(of|among|all)( the)?\W*$/i.test(prose.text.slice(clause.start, figure.start)) ||
    CUES.sum.test(prose.slice(clause));
  const namesPart = mentions.some((mention) => contains(clause, mention) && !describesAll(mention));
  const labels = prose.mentions
    .filter((mention) => mention.sheet === sheet && describesAll(mention))
    .flatMap(({ label }) => keywords(label));
  const own = new Set([...sheet.subject.words, ...sheet.labelling.flatMap(keywords), ...labels]);
  const countsThese = figure.noun.some((word) => own.has(word));
  const countsOthers = !countsThese && figure.noun.some((word) => others.has(word));
  const isListed =
    mentions
      .filter((mention) => contains(clause, mention))
      .every((mention) => mention.start > figure.start) && countsThese;
  if (countsOthers || (namesPart && !isOfTotal && !isListed)) return undefined;
  const { name } = sheet.value;
  return {
    status: "supported",
    value: sheet.total,
    measure: PLAIN,
    source: { name, how: `the number of rows in ${name}` },
  };
}
