import { type Event, EventType } from "@ag-ui/core";
import { isRecord } from "../base/json.ts";
import type { ProblemBody } from "../base/problem.ts";
import type { Claim } from "../wire/claims.ts";
import { activitiesIn, type Call, callsIn } from "./calls.ts";
import { markedText } from "./marks.ts";
import { Transcript } from "./transcript.ts";

/** What a turn came to, for callers that have no screen to follow it on. */
export class TurnDigest {
  /** Why the run ended early, if it did. */
  failure: ProblemBody | undefined;
  readonly #transcript = new Transcript();
  #question: string | undefined;

  apply(event: Event): void {
    this.#transcript.apply(event);
    if (event.type === EventType.RUN_ERROR)
      this.failure = { error: event.code ?? "run_failed", detail: event.message };
    if (event.type !== EventType.RUN_FINISHED || event.outcome?.type !== "interrupt") return;
    const [asked] = event.outcome.interrupts;
    const options = isRecord(asked?.metadata) ? [asked.metadata.options ?? []].flat() : [];
    this.#question = [asked?.message, ...options.map((option) => `- ${option}`)].join("\n");
  }

  /** The agent's last words, or the question that it ended on. */
  get answer(): string {
    return this.#question ?? this.#lastWords?.content?.trim() ?? "";
  }

  /** The same, with its numbered sources, and a flag beside each figure that is not traced. */
  get markedAnswer(): string {
    const text = this.#lastWords?.content ?? "";
    const isAsked = this.#question?.startsWith(text) === true;
    if (this.#question && !isAsked) return this.#question;
    return markedText([{ text: isAsked ? this.answer : text, claims: this.claims }]);
  }

  get claims(): Claim[] {
    const verdicts = activitiesIn(this.#transcript.messages, "answer.grounding");
    return verdicts.findLast(({ messageId }) => messageId === this.#lastWords?.id)?.claims ?? [];
  }

  /** The answer's figures that are not traced to data. */
  get unsupported(): string[] {
    return this.claims.filter(({ status }) => status === "unsupported").map(({ text }) => text);
  }

  get calls(): Call[] {
    return callsIn(this.#transcript.messages);
  }

  /** Set when the turn ended on a call that failed, and so came to nothing. */
  get lastCallFailure(): ProblemBody | undefined {
    return this.calls.at(-1)?.failure;
  }

  /** Short names of the values that it made, in order. */
  get stored(): string[] {
    return this.calls.flatMap(({ made }) => Object.values(made));
  }

  get #lastWords() {
    return this.#transcript.messages
      .filter((message) => message.role === "assistant")
      .findLast(({ content }) => content);
  }
}
