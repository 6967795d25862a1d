import { messageOf, Problem } from "../base/problem.ts";
import { findFigures } from "../citations/figures.ts";
import { judge } from "../citations/judge.ts";
import { runCitation } from "../citations/run.ts";
import type { CitedTables } from "../citations/tables.ts";
import type { Passage } from "../transcript/passages.ts";
import type { CitedValue, Claim } from "../wire/claims.ts";
import type { Figure, FigureReport } from "../wire/recipes.ts";
import { citationOf, findInMessage, measureOf } from "./measures.ts";
import type { Work } from "./work.ts";

const SENTENCES = new Intl.Segmenter("en", { granularity: "sentence" });

/** An answer's traced figures, each with its citation and the sentence that it stands in. */
export function recordFigures({ values }: Work, passages: Passage[]): Figure[] {
  return passages.flatMap((passage) =>
    passage.claims.flatMap((claim): Figure | [] => {
      const { text, status, source } = claim;
      if (status === "unsupported" || !source) return [];
      const { name = "", how, sql, value } = source;
      const named = [name, ...(sql ?? how).split(/[^\p{L}\p{M}\p{N}_]+/u)];
      const from = [...new Set(named.filter((each) => values.has(each)))];
      const figure = { text, how, from, sentence: sentenceOf(passage.text, claim) };
      return sql && value !== undefined
        ? { ...figure, citation: { sql, value } }
        : { ...figure, measure: measureOf(source, values.get(name)) };
    }),
  );
}

function sentenceOf(text: string, { start, end }: Claim): string {
  const sentences = SENTENCES.segment(text);
  const last = sentences.containing(end - 1);
  const to = last ? last.index + last.segment.length : end;
  return text.slice(sentences.containing(start)?.index, to).trim();
}

/** What a replay knows of its own results. */
export interface Results {
  tables: CitedTables;
  isMade(name: string): boolean;
  isSame(name: string): boolean;
  /** By step, from 1. */
  messages: Map<number, string>;
}

type Finding = Pick<FigureReport, "status" | "was" | "now"> & { why?: string };

export async function recheckFigure(
  figure: Figure,
  results: Results,
): Promise<Omit<FigureReport, "turn" | "question">> {
  const { text, how, sentence } = figure;
  const { why, ...finding } = await findAgain(figure, results);
  const { status, was, now } = finding;
  const verdict = {
    same: "still holds",
    moved: `was ${shown(was)}, ${now === null ? "and is gone" : `now ${shown(now)}`}`,
    unsure: why ?? "rests on a result that changed or was not made: check it",
  }[status];
  const lead = status === "moved" && sentence ? `No longer true: “${sentence}” ` : "";
  return { text, how, sentence, ...finding, display: `${lead}“${text}” (${how}) ${verdict}` };
}

async function findAgain(figure: Figure, results: Results): Promise<Finding> {
  const { text, from, quote } = figure;
  const message = quote && results.messages.get(quote.step);
  if (quote && message) return findInMessage(text, quote.words, message);
  if (!figure.citation && from.length > 0 && from.every(results.isSame)) return { status: "same" };
  const citation = figure.citation ?? citationOf(figure);
  if (!citation || !from.every(results.isMade)) return { status: "unsure" };

  const was = citation.value;
  try {
    const result = await runCitation(citation.sql, results.tables);
    const written = { text, figures: findFigures(text) };
    // The answer's decimal mark is the one by which it held.
    const mark = judge(written, { ...result, value: was }, ".").holds ? "." : ",";
    const holds =
      shown(was) === shown(result.value) || (figure.citation && judge(written, result, mark).holds);
    return { status: holds ? "same" : "moved", was, now: result.value };
  } catch (error) {
    results.tables.job.signal.throwIfAborted();
    const isGone = error instanceof Problem && error.kind === "no_value";
    return isGone
      ? { status: "moved", was, now: null }
      : { status: "unsure", was, why: `could not be worked out again. ${messageOf(error)}` };
  }
}

function shown(item: CitedValue | undefined): string {
  return typeof item === "number"
    ? item.toLocaleString("en-US", { maximumSignificantDigits: 11 })
    : `${item}`;
}
