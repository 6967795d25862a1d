import { findFigures } from "../../citations/figures.ts";
import type { CitedValue } from "../../wire/claims.ts";
import type { RecipeAnswer } from "../../wire/recipes.ts";
import type { SentenceReport } from "../../wire/replays.ts";
import { type Finding, type Results, shown } from "./figures.ts";
import { type Concern, recheckPremise } from "./premises.ts";
import { isWithin, type Span, sentencesOf, spanOf } from "./spans.ts";

/** A whole number up to this is in a query and among the figures by chance. */
const MAX_COMMON_NUMBER = 10;

/** One sentence of an earlier answer, on the new data. */
export interface Sentence extends Span, Pick<SentenceReport, "status" | "reasons"> {
  findings: Finding[];
  /** Where it names a row that is the cause of a reason. */
  doubted: Span[];
}

/**
 * None if the recipe does not hold the answer's text, or no longer as it was. `outdated` has the
 * earlier values of all the figures that have moved so far.
 */
export async function judgeSentences(
  { text = "", premises = [] }: RecipeAnswer,
  findings: Finding[],
  results: Results,
  outdated: Set<CitedValue>,
): Promise<Sentence[]> {
  const spans = findings.map(({ figure }) => spanOf(figure));
  if (!findings.every(({ figure }) => text.startsWith(figure.text, figure.start))) return [];
  const sentences: Sentence[] = [];
  for (const span of sentencesOf(text, spans)) {
    const own = findings.filter(({ figure }) => isWithin(spanOf(figure), span));
    const concerns = [
      ...own.flatMap((finding) => concernWith(finding, findings) ?? []),
      ...reordered(own),
      ...own.flatMap((finding) => restingOn(outdated, finding)),
    ];
    const doubted: Span[] = [];
    for (const premise of premises.filter((each) => isWithin(each, span))) {
      const concern = await recheckPremise(
        premise,
        text.slice(premise.start, premise.end),
        results,
      );
      if (!concern) continue;
      concerns.push(concern);
      if (premise.kind !== "rank") doubted.push(premise);
    }
    const before = sentences.at(-1);
    const follows =
      before?.status === "false" && !text.slice(before.start, before.end).endsWith("\n");
    // "It has 4,820" is about whatever the sentence before it named.
    if (
      follows &&
      own.some((finding) => finding.status === "moved" && filtersOf(finding).length === 0)
    )
      concerns.push({ status: "check", reason: "It follows a sentence that no longer holds." });

    const grave = concerns.filter(({ status }) => status === "false");
    const told = grave.length > 0 ? grave : concerns;
    const standing = own.some(({ status }) => status === "moved") ? "updated" : "holds";
    const status = told[0]?.status ?? (own.length > 0 ? standing : "words");
    const reasons = [...new Set(told.map(({ reason }) => reason))];
    sentences.push({ ...span, status, reasons, findings: own, doubted });
  }
  return sentences;
}

/** Only a new amount can take an old one's place. A new name would take on the old one's other figures. */
function concernWith(finding: Finding, all: Finding[]): Concern | undefined {
  const { figure, status, was, now, restated, why } = finding;
  const said = `“${plain(figure.text)}”`;
  if (status === "same") return undefined;
  if (status === "unsure")
    return { status: "check", reason: `${said} ${why ?? "rests on a result that was not made."}` };
  const fails = (reason: string): Concern => ({ status: "false", reason });
  if (now === null) return fails(`The rows behind ${said} are gone.`);
  if (typeof was === "boolean") return fails(`The data no longer bears out ${said}.`);
  if (typeof was === "number" && Number(now) * was < 0)
    return fails(
      `${said} has gone the other way: its value was ${rough(was)}, and is ${rough(Number(now))}.`,
    );
  const isLabel = all.some((other) => other !== finding && filtersOf(other).includes(was ?? ""));
  return restated && !isLabel
    ? undefined
    : fails(`In place of ${said}, the data gives ${restated ?? shown(now)}.`);
}

/** "It rose from 100 to 120" does not become "it rose from 120 to 110". */
function reordered(findings: Finding[]): Concern[] {
  const amounts = findings.flatMap(({ figure, was, now, ran }) => {
    const unit = findFigures(figure.text)[0]?.meanings[0]?.unit?.dimension;
    const sort = `${unit} ${ran?.fact.kind === "count"}`;
    return typeof was === "number" && typeof now === "number" ? { was, now, sort } : [];
  });
  const hasTurned = amounts.some((a) =>
    amounts.some((b) => a.sort === b.sort && Math.sign(a.was - b.was) !== Math.sign(a.now - b.now)),
  );
  return hasTurned
    ? [{ status: "check", reason: "Its figures are no longer in the same order of size." }]
    : [];
}

/** A model that has read a total may type it into its next query, where no new file reaches it. */
function restingOn(outdated: Set<CitedValue>, { figure, ran }: Finding): Concern[] {
  const stale = (ran?.fact.uses ?? []).filter(({ as, value, isInherited }) => {
    const isTelling =
      typeof value === "string"
        ? isInherited
        : !Number.isInteger(value) || Math.abs(value) > MAX_COMMON_NUMBER;
    return (as === "operand" || as === "filter") && isTelling && outdated.has(value);
  });
  return stale.map(({ value }) => ({
    status: "check",
    reason: `A query behind “${plain(figure.text)}” has ${shown(value)} written into it, which was a figure that has since changed.`,
  }));
}

/** The values that a figure's own query picks rows by. */
function filtersOf({ ran }: Finding): (string | number | boolean)[] {
  return (ran?.fact.uses ?? []).flatMap(({ isMatch, isInherited, value }) =>
    isMatch && !isInherited ? value : [],
  );
}

const rough = (amount: number) => amount.toLocaleString("en-US", { maximumSignificantDigits: 3 });

export function reportSentences(
  { text = "", unchecked = [] }: RecipeAnswer,
  sentences: Sentence[],
): SentenceReport[] {
  return sentences.flatMap(({ status, reasons, findings, ...span }) => {
    const marks = [
      ...findings.map(({ figure, restated, status, now }) => {
        const named = status === "moved" && typeof now === "string" ? now : undefined;
        return { ...spanOf(figure), now: restated ? plain(restated) : named };
      }),
      ...unchecked.map(([start, end]) => ({ start, end, unchecked: true })),
    ].filter((mark) => isWithin(mark, span));
    const parts: SentenceReport["parts"] = [];
    let done = span.start;
    for (const { start, end, ...mark } of marks.sort((a, b) => a.start - b.start)) {
      parts.push({ text: text.slice(done, start) }, { text: text.slice(start, end), ...mark });
      done = end;
    }
    parts.push({ text: text.slice(done, span.end) });
    const last = parts.length - 1;
    const tidy = parts.map((part, at) => {
      const opened = at === 0 ? part.text.replace(/^\s*(#+ |[-*+>] |\|\s*)/, "") : part.text;
      return { ...part, text: plain(at === last ? opened.replace(/[\s|]*$/, "") : opened) };
    });
    const hasWords = /[\p{L}\p{N}]/u.test(tidy.map((part) => part.text).join(""));
    return hasWords ? { status, parts: tidy.filter((part) => part.text), reasons } : [];
  });
}

/** Without Markdown's emphasis, and with a table's cells run together. */
function plain(text: string): string {
  return text.replace(/[*`]/g, "").replace(/\s*\|\s*/g, " · ");
}
