import type { Evidence } from "./evidence.ts";
import { agrees, type Figure, findFigures } from "./figures.ts";
import type { Prose, Statement } from "./prose.ts";
import { measureOfName } from "./units.ts";
import { contains, isYear, tokenise } from "./words.ts";

const PICKS =
  "top|bottom|first|last|next|nearest|closest|largest|biggest|smallest|highest|lowest|busiest";
const THRESHOLD_BEFORE =
  /\b(within|over|under|above|below|least|most|than|beyond|to|radius|buffer|threshold|cut-?off|breaks?|between|magnitude|by|of)\W*(of |at )?\W*$|[<>≤≥]=?\s*$/i;
const THRESHOLD_AFTER =
  /^\W*(or (more|less|above|below|higher|lower|greater|larger)|\+|radius|buffer|catchment|grid|cells?|squares?|hex\w*|corridor|walk|class|quantile|circle|area|search|zone)/i;

/** Whether a number only numbers or sizes a list, or belongs to a name: no statement about data. */
export function isIncidental({ figure }: Statement, prose: Prose): boolean {
  const before = prose.text.slice(Math.max(0, figure.start - 20), figure.start);
  const after = prose.text.slice(figure.end, figure.end + 20);
  const sizesList =
    !figure.unit &&
    (new RegExp(`\\b(${PICKS}|step|turn|page|rank|option|level|band)[\\s*]+$`, "i").test(before) ||
      new RegExp(`^[\\s*]+(${PICKS})\\b`, "i").test(after));
  const isRank = /^(#|no\.?|rank)$/i.test(prose.headerOf(figure));
  return (
    sizesList ||
    isRank ||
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
export function isExcused(statement: Statement, prose: Prose, evidence: Evidence): boolean {
  const { figure } = statement;
  const repeats = evidence.askedFigures.some(
    ({ figure: asked, question }) =>
      isSame(figure, asked) &&
      Boolean(figure.unit) === Boolean(asked.unit) &&
      (figure.noun.length === 0 ||
        (asked.readings[0]?.value ?? 0) > 20 ||
        sharesNeighbour(figure, prose.text, asked, question)),
  );
  return repeats || isInName(figure, prose, evidence) || statesChoice(statement, prose, evidence);
}

function isSame(figure: Figure, other: Figure): boolean {
  return other.readings.some(({ value }) =>
    agrees({ ...figure, hedge: undefined }, value, { unit: other.unit, scale: 1 }),
  );
}

function sharesNeighbour(figure: Figure, text: string, other: Figure, otherText: string): boolean {
  const previous = (at: Figure, within: string) => tokenise(within.slice(0, at.start)).at(-1)?.word;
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
function statesChoice(
  { figure, wording }: Statement,
  { text }: Prose,
  { calls }: Evidence,
): boolean {
  const isThreshold =
    THRESHOLD_BEFORE.test(text.slice(Math.max(0, figure.start - 24), figure.start)) ||
    THRESHOLD_AFTER.test(text.slice(figure.end, figure.end + 24));
  return calls.some((call) =>
    Object.entries(call.arguments).some(([name, given]) => {
      if (name === "sql")
        return (
          isThreshold &&
          settingsIn(String(given)).some(
            (value) =>
              agrees(figure, value, {
                scale: 1,
                unit:
                  figure.unit && figure.unit.dimension !== "share"
                    ? { ...figure.unit, size: 1 }
                    : undefined,
              }) || agrees(figure, value, { scale: 1 }),
          )
        );
      const measure = measureOfName(name);
      const isNamed = measure.unit
        ? Boolean(figure.unit) && (isThreshold || /radius|buffer/i.test(wording))
        : name !== "limit" &&
          /\b(class(es)?|breaks?|bins?|scale|opacity|pixels?|px)\b/i.test(wording);
      return (
        isNamed &&
        [given]
          .flat()
          .some((value) => typeof value !== "object" && agrees(figure, Number(value), measure))
      );
    }),
  );
}

/** The numbers that a query compares with or passes to a function, as against those that it selects. */
function settingsIn(sql: string): number[] {
  const compared =
    sql.match(
      /(?:[<>]=?|=|\bbetween\b|\band\b|\blimit\b|\w\([^()]*(?:\([^()]*\)[^()]*)*,|\),)\s*-?\d+(?:\.\d+)?/gi,
    ) ?? [];
  return compared.flatMap((text) =>
    findFigures(/-?[\d.]+$/.exec(text)?.[0] ?? "", ".").map(
      ({ readings }) => readings[0]?.value ?? Number.NaN,
    ),
  );
}
