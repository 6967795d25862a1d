import { messageOf, Problem } from "../../base/problem.ts";
import { type DecimalMark, findFigures } from "../../citations/figures.ts";
import { judge } from "../../citations/judge.ts";
import { type Ran, runCitation } from "../../citations/run.ts";
import type { CitedTables } from "../../citations/tables.ts";
import type { CitedValue } from "../../wire/claims.ts";
import type { Figure } from "../../wire/recipes.ts";
import type { FigureReport } from "../../wire/replays.ts";
import { citationOf, findInMessage } from "./measures.ts";
import { restate } from "./restate.ts";

/** What a replay knows of its own results. */
export interface Results {
  tables: CitedTables;
  isMade(name: string): boolean;
  isSame(name: string): boolean;
  /** By step, from 1. */
  messages: Map<number, string>;
}

/** A figure, worked out again. */
export interface Finding extends Pick<FigureReport, "status" | "was" | "now"> {
  figure: Figure;
  ran?: Ran;
  /** Its text with the new number in it. */
  restated?: string;
  /** Why it could not be worked out. */
  why?: string;
}

export async function recheckFigures(figures: Figure[], results: Results): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const figure of figures) findings.push({ figure, ...(await runAgain(figure, results)) });
  // An answer's decimal mark is the one by which its figures held.
  const needsComma = ({ figure: { text }, ran, was }: Finding) => {
    const holdsBy = (mark: DecimalMark) =>
      ran && was !== undefined && judge(shownAs(text), { ...ran, value: was }, mark).holds;
    return !holdsBy(".") && holdsBy(",");
  };
  const mark = findings.some(needsComma) ? "," : ".";
  return findings.map((finding) => judged(finding, mark));
}

export function reportOn({
  figure,
  status,
  was,
  now,
  why,
}: Finding): Omit<FigureReport, "turn" | "question"> {
  const { text, how, sentence } = figure;
  const verdict = {
    same: "still holds",
    moved: `was ${shown(was)}, ${now === null ? "and is gone" : `now ${shown(now)}`}`,
    unsure: why ?? "rests on a result that changed or was not made: check it",
  }[status];
  const lead = status === "moved" && sentence ? `No longer true: “${sentence}” ` : "";
  return { text, how, sentence, status, was, now, display: `${lead}“${text}” (${how}) ${verdict}` };
}

async function runAgain(figure: Figure, results: Results): Promise<Omit<Finding, "figure">> {
  const { text, from, quote } = figure;
  const message = quote && results.messages.get(quote.step);
  if (quote && message) return findInMessage(text, quote.words, message);
  if (!figure.citation && from.length > 0 && from.every(results.isSame)) return { status: "same" };
  const citation = figure.citation ?? citationOf(figure);
  if (!citation || !from.every(results.isMade)) return { status: "unsure" };

  const was = citation.value;
  try {
    const ran = await runCitation(citation.sql, results.tables);
    return { status: shown(was) === shown(ran.value) ? "same" : "moved", was, now: ran.value, ran };
  } catch (error) {
    results.tables.job.signal.throwIfAborted();
    const isGone = error instanceof Problem && error.kind === "no_value";
    return isGone
      ? { status: "moved", was, now: null }
      : { status: "unsure", was, why: `could not be worked out again. ${messageOf(error)}` };
  }
}

/** A value that has moved may still be written as it was. */
function judged(finding: Finding, mark: DecimalMark): Finding {
  const { status, figure, was, ran } = finding;
  if (status !== "moved" || !ran || !figure.citation) return finding;
  const isAmount = typeof was === "number" && typeof ran.value === "number";
  const restated = isAmount ? restate(figure.text, was, ran, mark) : undefined;
  const { holds } = judge(shownAs(figure.text), ran, mark);
  return holds && (restated ?? figure.text) === figure.text
    ? { ...finding, status: "same" }
    : { ...finding, restated };
}

const shownAs = (text: string) => ({ text, figures: findFigures(text) });

export function shown(item: CitedValue | undefined): string {
  return typeof item === "number"
    ? item.toLocaleString("en-US", { maximumSignificantDigits: 11 })
    : `${item}`;
}
