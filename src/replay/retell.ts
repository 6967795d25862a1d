import { type Event, EventType, type Message } from "@ag-ui/core";
import { announce } from "../agent/calls.ts";
import { present } from "../agent/present.ts";
import type { ToolCall, Turn } from "../agent/turn.ts";
import { newId } from "../base/ids.ts";
import { count } from "../base/text.ts";
import { finished, SNAPSHOT } from "../runs/endings.ts";
import { EventReporter } from "../runs/reporter.ts";
import { endRun, insertRun } from "../runs/store.ts";
import type { CallResult } from "../tools/invoke.ts";
import type { ToolEntry } from "../tools/toolbox.ts";
import { callsIn } from "../transcript/calls.ts";
import type { RecipeTurn } from "../wire/recipes.ts";
import { reword } from "./answers/reword.ts";
import type { Sentence } from "./answers/sentences.ts";
import { arrangeLayers } from "./layers.ts";
import type { RemakeJob } from "./remake.ts";

/** One turn of a recipe, as a turn of the new thread: its question, its calls, its map and its answer. */
export class Retelling {
  readonly #job: RemakeJob;
  readonly #recorded: RecipeTurn;
  readonly #question: Message;
  readonly #started: Event;
  readonly #events: Event[] = [];
  readonly #turn: Turn & { reporter: EventReporter };

  /** `history` gains this turn's messages when it ends. */
  constructor(job: RemakeJob, recorded: RecipeTurn, history: Message[][]) {
    const { services, thread, toolbox, signal } = job;
    const runId = newId();
    this.#job = job;
    this.#recorded = recorded;
    const metadata = { turn: history.length + 1 };
    this.#question = { id: newId(), role: "user", content: recorded.question, metadata };
    const named = { threadId: thread.name, runId };
    const input = { ...named, messages: [this.#question], tools: [], context: [] };
    this.#started = { type: EventType.RUN_STARTED, ...named, input, timestamp: Date.now() };
    const log = {
      append: (event: Event) => void this.#events.push(event),
      save() {},
      async flush() {},
    };
    const reporter = new EventReporter(this.#started, {}, log);
    this.#turn = { services, thread, runId, entries: [], toolbox, history, reporter, signal };
  }

  called(call: ToolCall, result: CallResult, entry: ToolEntry): void {
    announce(this.#turn, [call]);
    this.#turn.reporter.result(call.id, result, entry);
  }

  /** Results that no call made this time. */
  restored(names: string[]): void {
    const content = { names, display: `Showing ${names.join(", ")}` };
    this.#turn.reporter.activity({ activityType: "state.presented", content });
  }

  async end(answer: string, sentences: Sentence[]): Promise<void> {
    const { services, thread, reporter, history, runId } = this.#turn;
    reporter.text(newId(), prefaceTo(sentences));
    if (sentences.length > 0) await this.#answer(answer, sentences);
    reporter.endAll();
    await arrangeLayers(this.#recorded.layers, this.#job);

    const key = { threadId: thread.id, turn: history.length + 1, id: runId };
    const { title, agent } = thread;
    const { processKey } = services.database;
    // It is over as soon as it is stored, and so is none of its owner's running turns.
    const run = {
      ...key,
      question: this.#question,
      started: this.#started,
      title,
      agent,
      processKey,
      limit: 2 ** 31 - 1,
    };
    const events = [...this.#events, SNAPSHOT, finished({ threadId: thread.name, id: runId })];
    await services.database.transaction(async (transaction) => {
      await insertRun(transaction, run);
      await endRun(transaction, key, { lastId: events.length + 1, events }, reporter.messages);
    });
    history.push(reporter.messages);
  }

  async #answer(earlier: string, sentences: Sentence[]): Promise<void> {
    const { reporter, thread } = this.#turn;
    const asked = (this.#job.recipe.turns ?? []).map(({ question }) => question);
    const job = { ...this.#job, values: thread.values, asked, calls: callsIn(reporter.messages) };
    const { text, claims, read } = await reword(earlier, sentences, job);
    const messageId = newId();
    reporter.text(messageId, text);
    reporter.endMessage();
    const traced = claims.filter(({ status }) => status !== "unsupported").length;
    const display = `${traced} of ${count(claims.length, "figure")} traced to data`;
    reporter.activity({
      activityType: "answer.grounding",
      content: { messageId, claims, display },
    });
    await present(
      this.#turn,
      read.flatMap(({ lineage }) => lineage[0] ?? []),
    );
  }
}

function prefaceTo(sentences: Sentence[]): string {
  if (sentences.length === 0) return "Run again, with no model.";
  const opening =
    "Run again, with no model: the words are the earlier answer's, and its figures were worked out afresh.";
  return sentences.some(({ reasons }) => reasons.length > 0)
    ? `${opening} A sentence that may no longer hold is left as it was, and marked.`
    : opening;
}
