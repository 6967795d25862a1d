import { fittingColumns } from "./columns.ts";
import type { Prose, Statement } from "./prose.ts";
import { type NumericColumn, numberIn, type Sheet } from "./sheets.ts";
import { PLAIN, type Trace } from "./trace.ts";
import type { Measure } from "./units.ts";
import { contains, type Span } from "./words.ts";

/** A number that a step may start from. */
export interface Operand {
  value: number;
  measure: Measure;
  source: { name?: string; column?: string; rows?: number[] };
  /** It is the sum of several cells, and so a result in itself. */
  isSum?: boolean;
}

/** How far from a figure, in characters, the figures that it was worked out from may stand. */
const REACH = 250;
/** The more pairs there are to try, the likelier a chance match. */
const MAX_OPERANDS = 8;
const LEADING = /\b(top|first|big(gest)?|largest|busiest|leading|highest)\b/i;

/** Groups to take two operands from: named cells, the traced figures nearby, and recent counts. */
export function operandsFor(
  statement: Statement,
  prose: Prose,
  traces: Map<Span, Trace>,
): Operand[][] {
  const { figure, sentence, header } = statement;
  const distance = ({ start }: Span) => Math.abs(start - figure.start);
  const traced = (isNear: (span: Span) => boolean) =>
    [...traces]
      .filter(([span]) => isNear(span))
      .sort(([a], [b]) => distance(a) - distance(b))
      .map(
        ([, { source, measure }]): Operand => ({ value: source.reading.value, measure, source }),
      );
  const inSentence = traced((span) => contains(sentence, span)).slice(0, MAX_OPERANDS);
  const nearby =
    header || inSentence.length > 1
      ? inSentence
      : traced((span) => distance(span) < REACH).slice(0, 4);
  const counts = prose.sheets
    .filter(({ isInvented, total }) => !isInvented && total > 1)
    .slice(0, 3)
    .map(({ total, value: { name } }) => ({ value: total, measure: PLAIN, source: { name } }));
  return [
    ...prose.sheets.flatMap((sheet) => cellsNamed(sheet, statement, prose)),
    nearby,
    ...inSentence.flatMap((operand) => counts.map((total) => [operand, total])),
    counts.slice(0, 2),
  ];
}

/** The cells of the rows that a sentence names: down each column, and along the figure's own row. */
function cellsNamed(sheet: Sheet, statement: Statement, prose: Prose): Operand[][] {
  const { name } = sheet.value;
  const singleRows = (mentions: Prose["mentions"]) => [
    ...new Set(mentions.flatMap(({ rows }) => (rows.length === 1 ? rows : []))),
  ];
  const own = sheet.total === 1 ? [0] : singleRows(prose.subjectsOf(statement, sheet));
  const inSentence = singleRows(
    prose.mentions.filter(
      (mention) => mention.sheet === sheet && contains(statement.sentence, mention),
    ),
  );
  const named = (inSentence.length > 0 ? inSentence : own).slice(0, MAX_OPERANDS);
  const leading = leadingRows(statement, prose);

  const over = (rows: number[], column: NumericColumn): Operand[] => {
    const cells = rows.flatMap((row) => numberIn(sheet.rows.get(row)?.[column.name]) ?? []);
    if (cells.length === 0 || cells.length < rows.length) return [];
    const value = cells.reduce((sum, cell) => sum + cell);
    const source = { name, rows, column: column.name };
    return [{ value, measure: column, source, isSum: rows.length > 1 }];
  };
  const isShare = statement.figure.unit?.dimension === "share";
  const columns = isShare ? sheet.numeric : fittingColumns(sheet, statement);
  const down = columns.flatMap((column) => {
    const cells = named.flatMap((row) => over([row], column));
    const sums = [named, leading].flatMap((rows) => (rows.length > 1 ? over(rows, column) : []));
    const value = isShare && sheet.total > 1 ? sheet.summaries.get(column.name)?.sum : undefined;
    const whole = value ? [{ value, measure: column, source: { name, column: column.name } }] : [];
    return [cells, ...[...cells, ...sums].map((part) => [part, ...whole])];
  });
  const along = sheet.numeric
    .slice(0, MAX_OPERANDS)
    .flatMap((column) => over(own.slice(0, 1), column));
  return [...down, along];
}

/** The rows that "the top three" or "the ten busiest" stands for. */
function leadingRows({ sentence, figure }: Statement, prose: Prose): number[] {
  const size = prose.figures.find(
    (other) =>
      contains(sentence, other) &&
      other.end <= figure.start &&
      LEADING.test(`${prose.before(other, 8)} ${prose.after(other, 9)}`),
  )?.readings[0]?.value;
  return size && size <= 100 ? Array.from({ length: size }, (_, row) => row) : [];
}
