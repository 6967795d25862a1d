import type { Call, Subject } from "./evidence.ts";
import { type Figure, findFigures } from "./figures.ts";
import { Prose, type Statement } from "./prose.ts";
import { agrees, significantDigits } from "./rounding.ts";
import type { Trace } from "./trace.ts";
import { isYear, keywords } from "./words.ts";

/** A figure in what a tool said. */
export interface Remark {
  call: Pick<Call, "tool" | "outputs"> & { id?: string };
  subject: Subject;
  figure: Figure;
  /** What it counts or measures, and the rest of its clause. */
  noun: Set<string>;
  nearby: Set<string>;
  clause: string;
}

/** Nouns that fit any count. */
const GENERIC = new Set(
  keywords("places results rows matches records features locations spots entries items ones"),
);

/** In "without both, 73 places" a comma parts the figure from its rule. */
const OPENING_PHRASE = /[;:.] ([a-z ]+), $/;

export function remarksOf(
  call: Remark["call"] & Pick<Call, "arguments">,
  said: string,
  subject: Subject,
): Remark[] {
  const figures = findFigures(said, ".");
  const prose = new Prose(said, figures, []);
  const typed = new Set(
    findFigures(JSON.stringify(call.arguments).replaceAll(",", ", "), ".").map(
      ({ readings }) => readings[0]?.value,
    ),
  );
  return figures.flatMap((figure) => {
    const value = figure.readings[0]?.value ?? 0;
    // A count may happen to equal an argument; any other echo is the model's own number.
    const isCount =
      !figure.unit && figure.noun.length > 0 && value < 1000 && call.outputs.length > 0;
    if (figure.isSpelt || (typed.has(value) && !isCount && !isYear(value))) return [];
    const clause = prose.slice(prose.statementOf(figure).clause).trim();
    return [
      {
        call,
        subject,
        figure,
        clause,
        noun: new Set(figure.noun),
        nearby: new Set(
          keywords(`${OPENING_PHRASE.exec(prose.before(figure, 24))?.[1] ?? ""} ${clause}`),
        ),
      },
    ];
  });
}

/** `others` is what the thread's results are about: a noun among those must be this remark's own. */
export function traceRemark(
  remark: Remark,
  { figure, weights }: Statement,
  others: Set<string>,
): Trace | undefined {
  const value = remark.figure.readings[0]?.value ?? Number.NaN;
  const measure = { unit: remark.figure.unit, per: remark.figure.per, scale: 1 };
  const isSameKind =
    Boolean(figure.unit) === Boolean(measure.unit) ||
    (!measure.unit && remark.noun.size === 0 && !Number.isInteger(value));
  if (!isSameKind || !agrees(figure, value, measure)) return undefined;

  const said = figure.noun.filter((word) => !GENERIC.has(word));
  const particular = [...remark.noun].filter((word) => !GENERIC.has(word));
  const own =
    particular.length > 0 ? remark.nearby : new Set([...remark.nearby, ...remark.subject.words]);
  if (!figure.unit && !said.some((word) => own.has(word))) {
    if (said.some((word) => others.has(word))) return undefined;
    const isEchoed = [...(particular.length > 0 ? particular : remark.nearby)].some(
      (word) => !GENERIC.has(word) && (weights.get(word) ?? 0) >= 1,
    );
    if (!isEchoed && significantDigits(figure) < 3 && !isYear(value) && Number.isInteger(value))
      return undefined;
  }
  const { id: toolCallId, tool, outputs } = remark.call;
  return {
    status: "supported",
    measure,
    source: {
      name: outputs[0],
      toolCallId,
      how: `${tool} reported “${remark.clause.slice(0, 160)}”`,
      reading: { step: "remark", value },
    },
  };
}
