import type { Evidence } from "./evidence.ts";
import type { Figure } from "./figures.ts";
import type { Prose, Statement } from "./prose.ts";
import { agrees } from "./rounding.ts";
import type { Trace } from "./trace.ts";
import { measureOfName } from "./units.ts";
import { contains, isYear, type Span, tokenise } from "./words.ts";

const PICKS =
  "top|bottom|first|last|next|nearest|closest|largest|biggest|smallest|highest|lowest|busiest";
const THRESHOLD_BEFORE =
  /\b(within|over|under|above|below|least|most|than|beyond|to|radius|buffer|threshold|cut-?off|breaks?|between|magnitude|by|of)\W*(of |at )?\W*$|[<>≤≥]=?\s*$/i;
const THRESHOLD_AFTER =
  /^\W*(or (more|less|above|below|higher|lower|greater|larger)|\+|radius|buffer|catchment|grid|cells?|squares?|hex\w*|corridor|walk|class|quantile|circle|area|search|zone)/i;

const BEFORE_LIST_SIZE = new RegExp(
  `\\b(${PICKS}|step|turn|page|rank|option|level|band)[\\s*]+$`,
  "i",
);
const AFTER_LIST_SIZE = new RegExp(`^[\\s*]+(${PICKS})\\b`, "i");
const OFFERS = /\b(want me to|(would|if) you('d)? like|shall I|should I|I (can|could))\b/i;
const BEFORE_OFFERED = /\b(to|within|try|a|say|over|under|above|below)\W*$/i;
const RANK_HEADER = /^(#|no\.?|rank)$/i;
const SAYS_STYLE = /\b(class(es)?|breaks?|bins?|scale|opacity|pixels?|px)\b/i;
/** In SQL, a number after a comparison, or after a comma inside a function's brackets. */
const SQL_SETTING =
  /(?:[<>=]|\b(?:between|and|limit)\b|\w\([^()]{0,200},|\),)\s{0,20}(-?\d+(?:\.\d+)?)/gi;

/** Whether a number only numbers or sizes a list, or belongs to a name: no statement about data. */
export function isIncidental({ figure, header }: Statement, prose: Prose): boolean {
  const sizesList =
    !figure.unit &&
    (BEFORE_LIST_SIZE.test(prose.before(figure, 20)) ||
      AFTER_LIST_SIZE.test(prose.after(figure, 20)));
  return (
    sizesList ||
    RANK_HEADER.test(header ? prose.slice(header).trim() : "") ||
    prose.mentions.some((mention) => contains(mention, { ...figure, end: figure.start + 1 }))
  );
}

/** Whether it is a measure or a year that the user gave: "within 250 m". */
export function repeatsMeasure({ figure }: Statement, { askedFigures }: Evidence): boolean {
  return askedFigures.some(({ figure: asked }) => {
    if (figure.unit && asked.unit) return isSame(figure, asked);
    return (
      !figure.unit && !asked.unit && isYear(asked.readings[0]?.value ?? 0) && isSame(figure, asked)
    );
  });
}

/** For a figure that no result has: whether it repeats the question, a name, or a choice that was made. */
export function isExcused(
  statement: Statement,
  prose: Prose,
  evidence: Evidence,
  traces: Map<Span, Trace>,
): boolean {
  const { figure } = statement;
  const repeats = evidence.askedFigures.some(
    ({ figure: asked, question }) =>
      isSame(figure, asked) &&
      Boolean(figure.unit) === Boolean(asked.unit) &&
      (figure.noun.length === 0 ||
        (asked.readings[0]?.value ?? 0) > 20 ||
        sharesNeighbour(figure, prose.text, asked, question)),
  );
  const boundsCount = [...traces.values()].some(({ bound }) => bound?.start === figure.start);
  return (
    repeats ||
    boundsCount ||
    isOffered(statement, prose) ||
    isInName(figure, prose, evidence) ||
    statesChoice(statement, prose, evidence)
  );
}

/** "Shall I widen it to 500 m?" */
function isOffered({ figure, sentence }: Statement, prose: Prose): boolean {
  const lead = prose.slice({ start: sentence.start, end: figure.start });
  return OFFERS.test(lead) && BEFORE_OFFERED.test(prose.before(figure, 24));
}

function isSame(figure: Figure, other: Figure): boolean {
  return other.readings.some(({ value }) =>
    agrees({ ...figure, hedge: undefined }, value, { unit: other.unit, scale: 1 }),
  );
}

function sharesNeighbour(figure: Figure, text: string, other: Figure, otherText: string): boolean {
  const previous = (at: Figure, within: string) =>
    tokenise(within.slice(Math.max(0, at.start - 40), at.start)).at(-1)?.word;
  return (
    figure.noun.some((word) => other.noun.includes(word)) ||
    previous(figure, text) === previous(other, otherText) ||
    other.noun.length === 0
  );
}

/** "151 3rd St", "Pier 39": with the capitalised word beside it, it stands in what a tool or the user said. */
function isInName(
  { start, end }: Figure,
  { text }: Prose,
  { calls, questions }: Evidence,
): boolean {
  const written = text.slice(start, end);
  const before = /\p{Lu}\p{L}* $/u.exec(text.slice(Math.max(0, start - 30), start))?.[0];
  const after = /^ (\p{Lu}|\d+\p{L})\p{L}*/u.exec(text.slice(end, end + 30))?.[0];
  const names = [before && before + written, after && written + after].flatMap(
    (name) => name ?? [],
  );
  const said = [...questions, ...calls.map((call) => call.said)];
  return names.some((name) => said.some((source) => source.includes(name)));
}

/** A radius, a cut-off or a class break that the model chose is to be stated, and is not a finding. */
function statesChoice({ figure, wording }: Statement, prose: Prose, { calls }: Evidence): boolean {
  const isThreshold =
    THRESHOLD_BEFORE.test(prose.before(figure, 24)) ||
    THRESHOLD_AFTER.test(prose.after(figure, 24));
  // SQL measures in metres and square metres.
  const inSql =
    figure.unit?.dimension === "share" ? undefined : figure.unit && { ...figure.unit, size: 1 };
  const isSetting = (sql: string) =>
    [...sql.matchAll(SQL_SETTING)].some(([, number]) =>
      [inSql, undefined].some((unit) => agrees(figure, Number(number), { scale: 1, unit })),
    );
  const isArgument = (name: string, given: unknown) => {
    const measure = measureOfName(name);
    const isNamed = measure.unit
      ? Boolean(figure.unit) && (isThreshold || /radius|buffer/i.test(wording))
      : name !== "limit" && SAYS_STYLE.test(wording);
    const isSaid = (value: unknown) =>
      typeof value !== "object" && agrees(figure, Number(value), measure);
    return isNamed && [given].flat().some(isSaid);
  };
  return calls.some((call) =>
    Object.entries(call.arguments).some(([name, given]) =>
      name === "sql" ? isThreshold && isSetting(String(given)) : isArgument(name, given),
    ),
  );
}
