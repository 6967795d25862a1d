import { Problem } from "../../base/problem.ts";
import { runCitation } from "../../citations/run.ts";
import type { CitedTables } from "../../citations/tables.ts";
import type { Claim } from "../../wire/claims.ts";
import type { Figure, RecipeAnswer } from "../../wire/recipes.ts";
import type { Answer, Work } from "../work.ts";
import { measureOf } from "./measures.ts";
import { type Cited, findPremises } from "./premises.ts";
import { isWithin, sentencesOf, spanOf } from "./spans.ts";

const isTraced = ({ status, source }: Claim) => status !== "unsupported" && source !== null;

/** An answer as a recipe holds it. Undefined if it has no traced figure. */
export async function recordAnswer(
  work: Work,
  { turn, question, passages }: Answer,
  known: CitedTables,
): Promise<RecipeAnswer | undefined> {
  let text = "";
  const placed: { claim: Claim; start: number; end: number }[] = [];
  for (const passage of passages.filter(({ claims }) => claims.some(isTraced))) {
    if (text) text += "\n\n";
    for (const claim of passage.claims)
      placed.push({ claim, start: text.length + claim.start, end: text.length + claim.end });
    text += passage.text;
  }
  if (!text) return undefined;

  const sentences = sentencesOf(text, placed);
  const figures = placed
    .filter(({ claim }) => isTraced(claim))
    .map(({ claim, start }) => {
      const around = sentences.find((sentence) => isWithin({ start }, sentence));
      return {
        ...figureOf(claim, work),
        sentence: text.slice(around?.start, around?.end).trim(),
        start,
      };
    });
  const unchecked = placed
    .filter(({ claim }) => !isTraced(claim))
    .map(({ start, end }): [number, number] => [start, end]);
  const premises = await findPremises(text, await runAll(figures, known), known);
  return { turn, question, figures, text, unchecked, premises };
}

function figureOf(claim: Claim, { values, reads }: Work): Figure {
  const { text, source } = claim;
  const { name = "", how = "", sql, value } = source ?? {};
  // A mark from before citations names its other tables only in its words.
  const named = sql ? (reads.get(claim) ?? []) : how.split(/[^\p{L}\p{M}\p{N}_]+/u);
  const from = [...new Set([name, ...named].filter((each) => values.has(each)))];
  return sql && value !== undefined
    ? { text, how, from, citation: { sql, value } }
    : { text, how, from, measure: source ? measureOf(source, values.get(name)) : undefined };
}

async function runAll(figures: Figure[], known: CitedTables): Promise<Cited[]> {
  const cited: Cited[] = [];
  for (const figure of figures) {
    try {
      if (figure.citation)
        cited.push({ ...spanOf(figure), ran: await runCitation(figure.citation.sql, known) });
    } catch (error) {
      // Retention may have removed its table.
      if (!(error instanceof Problem)) throw error;
    }
  }
  return cited;
}
