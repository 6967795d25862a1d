import type { Scratch } from "../base/scratch.ts";
import { type Checked, checkClaims } from "../citations/check.ts";
import { Outcomes } from "../citations/outcomes.ts";
import { type Citation, splitCitations } from "../citations/split.ts";
import { type CitationJob, once } from "../citations/tables.ts";
import { callsIn } from "../transcript/calls.ts";
import { unchecked } from "../transcript/passages.ts";
import type { Turn } from "./turn.ts";

/** How long after Stop the words so far may still be checked. */
const STOP_GRACE_MS = 700;

/** Checks one run's messages. Their citations run while the model is still writing. */
export class Checker {
  readonly #turn: Turn;
  readonly #job: CitationJob;
  readonly #outcomes = new Map<string, Outcomes>();

  constructor(turn: Turn, scratch: Scratch) {
    const { services, thread, toolbox, signal } = turn;
    const late = new AbortController();
    const stop = () => setTimeout(() => late.abort(), STOP_GRACE_MS).unref();
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    this.#turn = turn;
    this.#job = {
      services,
      engine: services.engine,
      values: thread.values,
      toolbox,
      scratch,
      signal: late.signal,
    };
  }

  /** Starts a citation that has just been written. */
  start(messageId: string, citation: Citation, index: number): void {
    void this.#outcomesOf(messageId).of(citation, index);
  }

  /** A fault here leaves every figure not checked, and costs the turn nothing else. */
  async verdictsOn(messageId: string, written: string): Promise<Checked> {
    const { services, history, reporter, signal } = this.#turn;
    const split = splitCitations(written);
    const asked = [...history.flat(), ...reporter.messages].flatMap(({ role, content }) =>
      role === "user" ? String(content) : [],
    );
    const job = { ...this.#job, asked, calls: callsIn(reporter.messages) };
    try {
      return await checkClaims(split, job, this.#outcomesOf(messageId));
    } catch (error) {
      if (!signal.aborted) services.log.error({ error }, "An answer could not be checked");
      return { claims: unchecked(split.shown), read: [], faults: [] };
    }
  }

  #outcomesOf(messageId: string): Outcomes {
    return once(this.#outcomes, messageId, () => new Outcomes(this.#job));
  }
}
