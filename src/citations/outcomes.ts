import pLimit from "p-limit";
import { messageOf } from "../base/problem.ts";
import { cut } from "../base/text.ts";
import { type Ran, runCitation, statementOf } from "./run.ts";
import type { Citation } from "./split.ts";
import { type CitationJob, CitedTables, once } from "./tables.ts";

export const MAX_CITATIONS = 200;

export type Outcome = { sql?: string; ran?: Ran; error?: string };

/** Runs one message's citations, two at a time and each query once. */
export class Outcomes {
  readonly known: CitedTables;
  readonly #limit = pLimit(2);
  readonly #runs = new Map<string, Promise<Ran>>();

  constructor(job: CitationJob) {
    this.known = new CitedTables(job);
  }

  /** `index` is the citation's place in the message. Never rejects. */
  async of({ query, isCutOff }: Citation, index: number): Promise<Outcome> {
    if (isCutOff) return { error: "The citation was cut off." };
    if (!query) return {};
    const sql = statementOf(query);
    if (index >= MAX_CITATIONS)
      return { sql, error: `A message may have ${MAX_CITATIONS} citations.` };
    try {
      const run = () => this.#limit(runCitation, sql, this.known);
      return { sql, ran: await once(this.#runs, sql, run) };
    } catch (error) {
      const isStopped = this.known.job.signal.aborted;
      return { sql, error: isStopped ? "It was stopped." : cut(messageOf(error), 400) };
    }
  }
}
