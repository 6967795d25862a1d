import { agrees } from "./figures.ts";
import { fittingColumns, WHOLES } from "./in-sheets.ts";
import type { Prose, Statement } from "./prose.ts";
import { numberIn, type Sheet } from "./sheets.ts";
import { PLAIN, type Trace } from "./trace.ts";
import type { Measure } from "./units.ts";
import { contains } from "./words.ts";

/** A number that a step may start from. */
export type Operand = Pick<Trace, "value" | "measure" | "source">;

interface Step {
  /** The step must be stated: any two numbers have a difference. */
  cue: RegExp;
  sign: string;
  apply(a: number, b: number): number;
  /** Undefined when the operands' own. */
  measure?: Measure;
}

const CHANGE =
  /\b(more|fewer|less|than|differ\w*|gap|up|down|ahead|behind|by|increase\w*|decrease\w*|ris(e|ing)|rose|fell|fall\w*|drop\w*|grew|growth|gain\w*|los[st]\w*|chang\w*|remov\w*|leav\w*|left|remain\w*|other|rest|without|exclud\w*|further|farther|closer|higher|lower)\b/i;

const STEPS: Step[] = [
  { cue: CHANGE, sign: "−", apply: (a, b) => (a >= b ? a - b : Number.NaN) },
  {
    cue: /\b(total\w*|together|combined|altogether|in all|between them|sum|both|plus)\b/i,
    sign: "+",
    apply: (a, b) => a + b,
  },
  {
    cue: /./,
    sign: "as a share of",
    apply: (a, b) => (a <= b ? a / b : Number.NaN),
    measure: WHOLES,
  },
  { cue: CHANGE, sign: "as a change from", apply: (a, b) => (a - b) / b, measure: WHOLES },
  {
    cue: /\b(times|ratio|fold|per|each|average)\b|\d\s?[x×]/i,
    sign: "÷",
    apply: (a, b) => a / b,
    measure: PLAIN,
  },
];

/** The cells of the rows that a sentence names, each column with its total, as pairs to work from. */
export function namedCells(sheet: Sheet, statement: Statement, prose: Prose): Operand[][] {
  const { name } = sheet.value;
  const inSentence = prose.mentions.filter(
    (mention) => mention.sheet === sheet && contains(statement.sentence, mention),
  );
  const mentions = inSentence.length > 0 ? inSentence : prose.subjectsOf(statement, sheet).mentions;
  const rows =
    sheet.total === 1
      ? [0]
      : [
          ...new Set(
            mentions.flatMap((mention) => (mention.rows.length === 1 ? mention.rows : [])),
          ),
        ];
  const cell = (row: number, column: Sheet["numeric"][number]): Operand[] => {
    const value = numberIn(sheet.rows.get(row)?.[column.name]);
    return value === undefined
      ? []
      : [{ value, measure: column, source: { name, rows: [row], column: column.name, how: "" } }];
  };
  const isShare = statement.figure.unit?.dimension === "share";
  const columns = isShare ? sheet.numeric : fittingColumns(sheet, statement);
  const downColumns = columns.map((column) => {
    const cells = rows.flatMap((row) => cell(row, column));
    const total =
      isShare && cells.length > 0 && sheet.total > 1
        ? sheet.summaries.get(column.name)?.sum
        : undefined;
    const together = {
      value: cells.reduce((sum, { value }) => sum + value, 0),
      measure: column,
      source: { name, rows, column: column.name, how: "" },
    };
    if (total === undefined)
      return cells.length > 2 ? [...cells, together, { ...together, value: 0 }] : cells;
    return [
      ...cells,
      together,
      { value: total, measure: column, source: { name, column: column.name, how: "" } },
    ];
  });
  // Along a row only when one is named: with several, it would be unclear whose figure it is.
  const [subject] = prose
    .subjectsOf(statement, sheet)
    .mentions.filter((mention) => mention.rows.length === 1);
  const own = sheet.total === 1 ? 0 : subject?.rows[0];
  return own === undefined
    ? downColumns
    : [...downColumns, sheet.numeric.slice(0, 8).flatMap((column) => cell(own, column))];
}

/** One stated step from two operands of the same group. */
export function traceStep({ figure, wording }: Statement, groups: Operand[][]): Trace | undefined {
  const isShare = figure.unit?.dimension === "share";
  const steps = STEPS.filter(
    ({ cue, measure }) =>
      cue.test(wording) && (measure !== WHOLES || isShare) && (measure !== PLAIN || !isShare),
  );
  for (const { sign, apply, measure: fixed } of steps) {
    for (const [a, b] of groups.flatMap(pairsOf)) {
      const isAlike = a.measure.unit?.dimension === b.measure.unit?.dimension;
      if (!isAlike && fixed !== PLAIN) continue;
      const second = isAlike
        ? (b.value * (b.measure.unit?.size ?? 1)) / (a.measure.unit?.size ?? 1)
        : b.value;
      const measure = fixed ?? a.measure;
      if (
        !fixed &&
        Boolean(figure.unit) !== Boolean(measure.unit) &&
        (isShare || Number.isInteger(a.value))
      )
        continue;
      const value =
        apply(a.value, second) * (fixed === PLAIN ? perFactor(figure.per, b.measure) : 1);
      if (
        !Number.isFinite(value) ||
        ![value, Math.abs(value)].some((signed) => agrees(figure, signed, measure))
      )
        continue;
      const isOneTable = a.source.name === b.source.name && a.source.rows && b.source.rows;
      const rows = isOneTable
        ? [...new Set([...(a.source.rows ?? []), ...(b.source.rows ?? [])])]
        : a.source.rows;
      return {
        status: "derived",
        value,
        measure,
        source: { ...a.source, rows, how: `${describe(a)} ${sign} ${describe(b)}` },
      };
    }
  }
  return undefined;
}

/** From "per renter" to "per 1,000 renters", or from the divisor's unit to the one stated. */
function perFactor(per: number | undefined, { unit }: Measure): number {
  if (per === undefined) return 1;
  return per > 0 ? per : -per / (unit?.size ?? -per);
}

function pairsOf(operands: Operand[]): [Operand, Operand][] {
  return operands.flatMap((a) =>
    operands.filter((b) => b !== a).map((b): [Operand, Operand] => [a, b]),
  );
}

function describe({ value, source: { column, name } }: Operand): string {
  const origin = [column, name].filter(Boolean).join(" in ");
  return `${value.toLocaleString("en-US", { maximumFractionDigits: 4 })}${origin && ` (${origin})`}`;
}
