import type { Operand } from "./operands.ts";
import type { Statement } from "./prose.ts";
import { agrees, significantDigits } from "./rounding.ts";
import { PLAIN, type Trace, WHOLES } from "./trace.ts";
import type { Measure } from "./units.ts";

interface Operation {
  /** The step must be stated: any two numbers have a difference. */
  cue: RegExp;
  sign: string;
  apply(a: number, b: number): number;
  /** The operands' own unit, a percentage, or a ratio. */
  gives: "same" | "share" | "ratio";
}

const anyOf = (words: string) => new RegExp(`\\b(${words.split(/\s+/).join("|")})\\b`, "i");

const CHANGE =
  anyOf(`more fewer less than differ\\w* gap (?<!(add|adds|make|makes).)up down ahead behind by apart exceed\\w* outside elsewhere
  increase\\w* decrease\\w* ris(e|ing) rose fell fall\\w* drop\\w* grew growth gain\\w* los[st]\\w* chang\\w*
  remov\\w* leav\\w* left remain\\w* other rest without exclud\\w* further farther closer higher lower
  meer minder mehr weniger plus moins más menos`);
const TOGETHER = anyOf(`total\\w* together combined altogether in.all between.them sum both plus
  account samen zusammen insgesamt ensemble juntos`);
const RATIO = anyOf("times ratio fold per each average density \\d+.?x mal keer fois veces");

const OPERATIONS: Operation[] = [
  { cue: CHANGE, sign: "−", apply: (a, b) => (a >= b ? a - b : Number.NaN), gives: "same" },
  { cue: TOGETHER, sign: "+", apply: (a, b) => a + b, gives: "same" },
  {
    cue: /./,
    sign: "as a share of",
    apply: (a, b) => (a <= b ? a / b : Number.NaN),
    gives: "share",
  },
  { cue: CHANGE, sign: "as a change from", apply: (a, b) => (a - b) / b, gives: "share" },
  { cue: RATIO, sign: "÷", apply: (a, b) => a / b, gives: "ratio" },
];

/** The sum of the rows named, or one stated step from two operands of the same group. */
export function traceStep(statement: Statement, groups: Operand[][]): Trace | undefined {
  const { figure, wording } = statement;
  const isShare = figure.unit?.dimension === "share";
  const mayBeSum = !isShare && (TOGETHER.test(wording) || significantDigits(figure) > 2);
  const sum = groups
    .flat()
    .find(({ isSum, value, measure }) => mayBeSum && isSum && agrees(figure, value, measure));
  if (sum) {
    const how = `the total of ${sum.source.rows?.length} rows: ${describe(sum)}`;
    return derived(sum.value, sum.measure, sum.source, how);
  }

  const steps = OPERATIONS.filter(
    ({ cue, gives }) => cue.test(wording) && (gives === "same" || (gives === "share") === isShare),
  );
  const pairs = groups.flatMap(pairsOf);
  for (const step of steps) {
    for (const [a, b] of pairs) {
      const result = resultOf(step, a, b, statement);
      if (!result || !agrees(figure, result.value, result.measure)) continue;
      const [rows, others] = [a.source.rows, a.source.name === b.source.name && b.source.rows];
      const source = {
        ...a.source,
        rows: rows && others ? [...new Set([...rows, ...others])] : rows,
      };
      return derived(
        result.value,
        result.measure,
        source,
        `${describe(a)} ${step.sign} ${describe(b)}`,
      );
    }
  }
  return undefined;
}

/** Undefined when the step cannot give a figure of this kind from these operands. */
function resultOf(
  { apply, gives }: Operation,
  a: Operand,
  b: Operand,
  { figure }: Statement,
): { value: number; measure: Measure } | undefined {
  const [first, second] = [a.measure.unit, b.measure.unit];
  const isAlike = first?.dimension === second?.dimension;
  if (!isAlike && gives !== "ratio") return undefined;
  const value = apply(
    a.value,
    isAlike ? (b.value * (second?.size ?? 1)) / (first?.size ?? 1) : b.value,
  );
  if (!Number.isFinite(value)) return undefined;
  if (gives === "share") return { value, measure: WHOLES };
  // Hectares divided by a count are still hectares, but no two counts make any.
  if (gives === "ratio" && figure.unit)
    return first && !second ? { value, measure: a.measure } : undefined;
  if (gives === "ratio") return { value: value * perFactor(figure.per, b.measure), measure: PLAIN };
  // A column of decimals may have a unit that its name leaves out; counts have none.
  const mayShareUnit = figure.unit?.dimension !== "share" && !Number.isInteger(a.value);
  return Boolean(figure.unit) === Boolean(first) || mayShareUnit
    ? { value, measure: a.measure }
    : undefined;
}

function derived(
  value: number,
  measure: Measure,
  { name, column, rows }: Operand["source"],
  how: string,
): Trace {
  const source = { name, column, rows, how, reading: { step: "arithmetic", value } } as const;
  return { status: "derived", measure, source };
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

const DIGITS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 4 });

function describe({ value, source: { column, name } }: Operand): string {
  const origin = [column, name].filter(Boolean).join(" in ");
  return `${DIGITS.format(value)}${origin && ` (${origin})`}`;
}
