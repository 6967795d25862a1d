import { count } from "../../base/text.ts";
import { SAYS_TOTAL } from "./aggregates.ts";
import { fittingColumns } from "./columns.ts";
import { describesAll, type Group } from "./mentions.ts";
import type { Prose, Statement } from "./prose.ts";
import { agrees, isWithin } from "./rounding.ts";
import { numberIn, type Sheet, tallyKey } from "./sheets.ts";
import { PLAIN, type Trace, WHOLES } from "./trace.ts";
import { contains, keywords } from "./words.ts";

const LOOK_UPS = new Set(["get_place", "get_search_area"]);
const OUT_OF = /\b(of|among|all|sur|von|van)( the| de| \p{L}+['’]s)?\W*$/iu;

/** The one row of a place, of its surroundings or of a total is not one of the things asked about. */
function hasCountableRows({ isInvented, total, value, labelling }: Sheet): boolean {
  const isTotal = value.kind === "table" && labelling.length === 0;
  return !isInvented && !(total === 1 && (LOOK_UPS.has(value.tool) || isTotal));
}

function couldBeCount({ figure }: Statement, size: number): boolean {
  return !figure.unit && figure.per === undefined && agrees(figure, size, PLAIN);
}

/** "14 cafes", for a table of 14 rows. `topics` is what the thread's results are about. */
export function traceRowCount(
  sheet: Sheet,
  statement: Statement,
  prose: Prose,
  topics: Set<string>,
): Trace | undefined {
  if (!hasCountableRows(sheet) || !couldBeCount(statement, sheet.total)) return undefined;
  const { figure, clause } = statement;
  const labelsOfAll = prose.mentions
    .filter((mention) => mention.sheet === sheet && describesAll(mention))
    .flatMap(({ label }) => keywords(label));
  const own = new Set([
    ...sheet.subject.words,
    ...sheet.labelling.flatMap(keywords),
    ...labelsOfAll,
  ]);
  const countsThese = figure.noun.some((word) => own.has(word));
  // In "the strongest of the 85 was magnitude 6", the noun is another figure's.
  const hasNoun = !/^\W*(is|was)\b/.test(prose.after(figure, 8));
  if (hasNoun && !countsThese && figure.noun.some((word) => topics.has(word))) return undefined;

  const parts = prose
    .subjectsOf(statement, sheet)
    .filter((mention) => contains(clause, mention) && !describesAll(mention));
  const isOfTotal = OUT_OF.test(prose.before(figure, 24)) || SAYS_TOTAL.test(prose.slice(clause));
  // "The 14 cafes include Cafe 5".
  const listsThem = countsThese && parts.every(({ start }) => start > figure.start);
  if (parts.length > 0 && !isOfTotal && !listsThem) return undefined;
  const { name } = sheet.value;
  return {
    status: "supported",
    measure: PLAIN,
    source: {
      name,
      how: `the number of rows in ${name}`,
      reading: { step: "count", value: sheet.total },
    },
  };
}

/** How many rows a group has, or their share of all. */
export function traceGroupSize(
  sheet: Sheet,
  statement: Statement,
  { rows, label, subset }: Group,
): Trace | undefined {
  const size = sheet.isWhole
    ? rows.length
    : subset && sheet.tallies.get(tallyKey(subset.column, subset.label));
  if (!hasCountableRows(sheet) || size === undefined) return undefined;
  const { name } = sheet.value;
  const source = { name, ...(sheet.isWhole && { rows }) };
  if (couldBeCount(statement, size)) {
    const how = `the number of rows in ${name} for ${label}`;
    // With no one label to find its rows by, it cannot be counted again.
    const step = subset ? "count" : "arithmetic";
    return {
      status: "derived",
      measure: PLAIN,
      source: { ...source, how, reading: { step, subset, value: size } },
    };
  }
  const { figure } = statement;
  const share = size / sheet.total;
  if (figure.unit?.dimension !== "share" || size < 2 || !agrees(figure, share, WHOLES)) {
    return undefined;
  }
  const how = `${size} of the ${count(sheet.total, "row")} in ${name}`;
  return {
    status: "derived",
    measure: WHOLES,
    source: { ...source, how, reading: { step: "arithmetic", value: share } },
  };
}

/** "Eight counties exceed 10,000 km²": the rows of a small table on one side of a stated bound. */
export function traceThreshold(statement: Statement, prose: Prose): Trace | undefined {
  const { figure, clause } = statement;
  const bound = prose.figures.find(
    (other) => other.bound && other.start > figure.start && contains(clause, other),
  );
  if (!bound) return undefined;
  const ofBound = prose.statementOf(bound);
  for (const sheet of prose.sheets
    .filter(({ isWhole, total }) => isWhole && total > 1)
    .slice(0, 2)) {
    for (const column of fittingColumns(sheet, ofBound)) {
      const rows = [...sheet.rows].flatMap(([number, row]) => {
        const cell = numberIn(row[column.name]);
        return cell !== undefined && isWithin(bound, cell, column) ? number : [];
      });
      // A bound that every row meets may reach past what was searched.
      if (rows.length === sheet.total || !couldBeCount(statement, rows.length)) continue;
      const { name } = sheet.value;
      const how = `the number of rows in ${name} with ${column.name} ${bound.bound} ${prose.slice(bound)}`;
      const reading = { step: "arithmetic", value: rows.length } as const;
      return {
        status: "derived",
        measure: PLAIN,
        source: { name, column: column.name, rows, how, reading },
        bound,
      };
    }
  }
  return undefined;
}
