import { SAYS_TOTAL, traceAggregate } from "./aggregates.ts";
import { fittingColumns, isNamedBy } from "./columns.ts";
import { traceGroupSize } from "./counts.ts";
import { describesAll, type Group, groupOf, type Mention } from "./mentions.ts";
import type { Prose, Statement } from "./prose.ts";
import { agrees, significantDigits } from "./rounding.ts";
import { type NumericColumn, numberIn, type Sheet } from "./sheets.ts";
import type { Trace } from "./trace.ts";
import { contains } from "./words.ts";

/** A figure is looked for among no more rows than this, or it could match by chance. */
const MAX_CANDIDATES = 25;
/** Among more rows than this, only a long figure or one with a unit is looked for. */
const FEW_CANDIDATES = 3;

const OPENING_WORD = /^\W{0,12}(The|There|That|This|It|In|Of)\b/;
/** A capitalised word that something is said of: "Graça has", "- Graça: ". */
const NAMED_SUBJECT =
  /(?<=[\p{Ll},] |^[\s*\d.|-]{0,12})\p{Lu}\p{Ll}{1,30}(?=[^.]{0,80}\b(has|had|with|is|at)\b|[*:(|]| [(|–—-])/u;

/** A figure as a cell, or as a step over the rows that its sentence names or over all. */
export function traceInSheet(sheet: Sheet, statement: Statement, prose: Prose): Trace | undefined {
  const mentions = prose.subjectsOf(statement, sheet);
  const columns = fittingColumns(sheet, statement);
  const clause = prose.slice(statement.clause);
  const named = mentions.length > 0 && inNamedRows(sheet, statement, columns, mentions);
  if (named) return named;

  // "14 cafes" names the whole search, though `cafe` is also a label within it.
  const namesPart = mentions.some(
    (mention) => contains(statement.clause, mention) && !describesAll(mention),
  );
  if (namesPart && !SAYS_TOTAL.test(clause)) return undefined;
  // A name that is not this table's means that the figure is not this table's either.
  const namesNothing =
    mentions.length === 0 && !NAMED_SUBJECT.test(clause.replace(OPENING_WORD, ""));
  const isSmall = sheet.total <= MAX_CANDIDATES;
  const mayBeAnyRow =
    sheet.total === 1 ||
    (isSmall && sheet.labelling.length === 0) ||
    (namesNothing && significantDigits(statement.figure) > (isSmall ? 2 : 4));
  return (
    (mayBeAnyRow ? inCells(sheet, statement, columns) : undefined) ??
    (sheet.total > 1 ? traceAggregate(sheet, statement, columns) : undefined)
  );
}

function inNamedRows(
  sheet: Sheet,
  statement: Statement,
  columns: NumericColumn[],
  mentions: Mention[],
): Trace | undefined {
  const { figure } = statement;
  // Labels that share no row are not all this figure's: those in its own clause are.
  const inClause = mentions.filter((mention) => contains(statement.clause, mention));
  const own = inClause.length > 0 ? inClause : mentions;
  const sharesRow = mentions[0]?.rows.some((row) =>
    mentions.every(({ rows }) => rows.includes(row)),
  );
  const group = groupOf(sharesRow ? mentions : own);
  const isTelling =
    group.rows.length <= FEW_CANDIDATES ||
    significantDigits(figure) > 2 ||
    (figure.unit && group.rows.length <= MAX_CANDIDATES);
  const cell = isTelling && inCells(sheet, statement, columns, group);
  if (cell) return cell;

  // "Alfama has 1 eviction" is about its cell, not about its being one row.
  const namesColumn = columns.some((column) => isNamedBy(column, statement));
  for (const each of [group, ...own.map((mention) => groupOf([mention]))]) {
    const size = !(namesColumn && each.rows.length === 1) && traceGroupSize(sheet, statement, each);
    if (size) return size;
  }
  return sheet.isWhole && group.rows.length > 1
    ? traceAggregate(sheet, statement, columns, group)
    : undefined;
}

function inCells(
  sheet: Sheet,
  { figure }: Statement,
  columns: NumericColumn[],
  group?: Group,
): Trace | undefined {
  const rows = (group?.rows ?? [...sheet.rows.keys()]).slice(0, MAX_CANDIDATES);
  const { name } = sheet.value;
  for (const column of columns) {
    for (const row of rows) {
      const cell = sheet.rows.get(row)?.[column.name];
      const value = typeof cell === "boolean" ? undefined : numberIn(cell);
      if (value === undefined || !agrees(figure, value, column)) continue;
      const subset = rows.length === 1 ? group?.subset : undefined;
      return {
        status: "supported",
        measure: column,
        source: {
          name,
          rows: [row],
          column: column.name,
          how: `${column.name}${group ? ` for ${group.label}` : ""} in ${name}`,
          reading: { step: "cell", subset, value },
        },
      };
    }
  }
  return undefined;
}
