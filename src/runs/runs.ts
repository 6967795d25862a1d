import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type Event,
  EventType,
  type Message,
  type TokenUsage,
  type UserMessage,
} from "@ag-ui/core";
import { planTurn, type TurnPlan } from "../agent/plan.ts";
import type { Profiles } from "../agent/profiles.ts";
import { newId } from "../base/ids.ts";
import { Problem } from "../base/problem.ts";
import type { Models } from "../models/index.ts";
import type { Database } from "../postgres/database.ts";
import type { Thread, Threads } from "../state/threads.ts";
import { threadDeleted } from "../state/value-rows.ts";
import type { InvokeServices } from "../tools/invoke.ts";
import type { ToolServices } from "../tools/services.ts";
import type { RunProps } from "../wire/threads.ts";
import { finished } from "./endings.ts";
import { type Execution, prepare } from "./execute.ts";
import { type EventStream, follow } from "./follow.ts";
import { LiveRuns } from "./live-runs.ts";
import { endOrphans, serverStopped } from "./orphans.ts";
import { openingOf, type RunInput } from "./question.ts";
import { replaceRun } from "./retry.ts";
import {
  type Ending,
  insertRun,
  type RunKey,
  type RunRecord,
  readMessages,
  selectRuns,
} from "./store.ts";
import { titleAfter } from "./title.ts";

const CANCEL_WAIT_MS = 15_000;

export interface RunServices extends InvokeServices, Pick<ToolServices, "catalog"> {
  database: Database;
  threads: Threads;
  models: Models;
  profiles: Profiles;
}

export interface RunRequest extends RunInput, RunProps {
  owner: string;
  /** The owner's name for the thread. */
  threadId?: string;
  /** Refuses a thread that is not there, in place of making it. */
  mustExist?: boolean;
  runId?: string;
  /** For the toolsets that declare credential headers. */
  headers?: Headers;
  /** A new thread is not listed, and expires once idle. */
  hidden?: boolean;
}

export interface StartedRun {
  threadId: string;
  runId: string;
  /** The run goes on whether or not this is read. */
  events(signal?: AbortSignal): EventStream;
}

/** Starts, follows and cancels runs. Any process can do so for any thread. */
export class Runs extends EventEmitter<{
  ended: [ending: Ending, seconds: number, usage: TokenUsage[]];
}> {
  readonly #services: RunServices;
  readonly #live: LiveRuns;
  #closing = false;

  constructor(services: RunServices) {
    super();
    this.#services = services;
    this.#live = new LiveRuns(services.database);
  }

  get liveCount(): number {
    return this.#live.all.length;
  }

  /** Resolves once the question is stored. Whatever can be refused is refused before that. */
  async start(request: RunRequest): Promise<StartedRun> {
    const { threads, profiles, database } = this.#services;
    const { owner, threadId = newId(), runId = newId(), hidden } = request;
    if (this.#closing)
      throw new Problem("shutting_down", "The server is stopping. Try again in a moment.", {
        status: 503,
      });

    const known = request.threadId ? await threads.find(owner, threadId) : undefined;
    if (!known && request.mustExist) throw threadDeleted();
    const last = known && (await this.latest(known));
    if (last?.status === "running") throw busy();
    const logged = last ? await readMessages(database, last.threadId, last.turn) : [];
    const opening = openingOf(request, logged, last, threads.secretsOf(owner));
    if (!opening) return unchanged(threadId, runId, logged.flat());
    const { messages, replaces } = opening;
    const [question] = messages;
    const history = replaces ? logged.slice(0, -1) : logged;
    const turn = history.length + 1;

    const agent = request.agent ?? known?.agent ?? null;
    const profile = profiles.get(agent);
    const plan = await planTurn(question, history, profile, this.#services.models, request.model);
    const thread = known ?? (await threads.openOrCreate(owner, threadId, { hidden }));
    const entries = known ? await thread.values.entries() : [];
    const refersTo = request.refersTo?.filter((name) =>
      entries.some((entry) => entry.name === name),
    );
    question.metadata = { ...question.metadata, turn, ...(refersTo?.length && { refersTo }) };

    const key = { threadId: thread.id, turn, id: runId };
    const started = startedEvent(threadId, runId, messages);
    const given = {
      services: { ...this.#services, log: this.#services.log.child({ threadId, runId }) },
      thread,
      entries,
      toolbox: profile.toolbox,
      history,
      headers: request.headers,
      modelChoice: request.model,
    };
    const execution = prepare(database, key, started, given, replaces?.ending?.usage);
    const release = await this.#claim(execution, { ...key, question, started, agent }, replaces);
    void this.#run(execution, plan, { threadId, runId }).finally(release);
    return { threadId, runId, events: (signal) => this.#follow(key, 0, signal) };
  }

  /** The thread's newest run. One whose process has died is ended first. */
  async latest(thread: Thread): Promise<RunRecord | undefined> {
    const read = async () =>
      (
        await selectRuns(this.#services.database, "thread_id = $1 ORDER BY turn DESC LIMIT 1", [
          thread.id,
        ])
      )[0];
    const run = await read();
    if (run?.status !== "running" || this.#live.get(run)) return run;
    await this.endOrphans(thread.id);
    return read();
  }

  async follow(
    thread: Thread,
    runId: string,
    afterId: number,
    signal?: AbortSignal,
  ): Promise<EventStream> {
    return this.#follow(await this.#get(thread, runId), afterId, signal);
  }

  /** Resolves once the run has ended, so that the next message is not refused as too early. */
  async cancel(thread: Thread, runId: string): Promise<RunRecord> {
    const giveUpAt = Date.now() + CANCEL_WAIT_MS;
    for (;;) {
      await this.latest(thread);
      const run = await this.#get(thread, runId);
      if (run.status !== "running" || Date.now() > giveUpAt) return run;
      await Promise.all([
        this.#live.changed(run),
        this.#live.tell("watch", run),
        this.#live.tell("cancel", run),
      ]);
    }
  }

  endOrphans(threadId?: string): Promise<void> {
    return endOrphans(this.#services.database, (run) => Boolean(this.#live.get(run)), threadId);
  }

  /** Takes no more runs, and gives those going on `graceMs` to finish. */
  async close(graceMs: number): Promise<void> {
    this.#closing = true;
    const stopAt = Date.now() + graceMs;
    while (this.liveCount > 0) {
      if (Date.now() >= stopAt) for (const run of this.#live.all) run.stop.abort(serverStopped());
      await sleep(20);
    }
  }

  /** Listed as live before its row exists, or this process could take it for an orphan. */
  async #claim(
    execution: Execution,
    run: RunKey & { question: UserMessage; started: Event; agent: string | null },
    replaces: RunRecord | undefined,
  ): Promise<() => void> {
    const { database, config } = this.#services;
    if (this.#live.get(run)) throw busy();
    const release = this.#live.add(run, execution);
    const limit = config.MAX_RUNS_PER_USER;
    const row = {
      ...run,
      title: titleAfter(String(run.question.content)),
      processKey: database.processKey,
      limit,
    };
    const insert = () =>
      replaces ? replaceRun(database, replaces.id, row) : insertRun(database, row);
    try {
      let outcome = await insert();
      if (outcome === "too_many") outcome = await this.endOrphans().then(insert);
      if (outcome === "inserted") return release;
      if (outcome === "deleted") throw threadDeleted();
      if (outcome === "too_many") {
        const detail = `You have ${limit} runs going (MAX_RUNS_PER_USER). Wait for one to end.`;
        throw new Problem("too_many_runs", detail, { status: 429 });
      }
      const [namesake] = await selectRuns(database, "thread_id = $1 AND id = $2", [
        run.threadId,
        run.id,
      ]);
      if (!namesake) throw busy();
      throw new Problem(
        "run_exists",
        "This thread already has a run with that id. Use a new runId.",
        { status: 409 },
      );
    } catch (error) {
      release();
      throw error;
    }
  }

  async #run(
    execution: Execution,
    plan: TurnPlan,
    { threadId, runId }: Pick<StartedRun, "threadId" | "runId">,
  ): Promise<void> {
    const startedAt = performance.now();
    const ending = await execution.run(plan);
    const seconds = Math.round(performance.now() - startedAt) / 1000;
    const failure = "code" in ending ? ending.code : undefined;
    const { usage, lost } = execution;
    this.#services.log.info({ threadId, runId, seconds, failure, usage, error: lost }, "Run ended");
    this.emit("ended", ending, seconds, usage);
  }

  #follow(run: RunKey, afterId: number, signal?: AbortSignal): EventStream {
    return follow({ database: this.#services.database, live: this.#live }, run, afterId, signal);
  }

  async #get(thread: Thread, runId: string): Promise<RunRecord> {
    const [run] = await selectRuns(this.#services.database, "thread_id = $1 AND id = $2", [
      thread.id,
      runId,
    ]);
    if (run) return run;
    throw new Problem("not_found", `This thread has no run ${JSON.stringify(runId)}.`, {
      status: 404,
    });
  }
}

function busy(): Problem {
  return new Problem(
    "thread_busy",
    "This thread has a run going. Wait for it to end, or cancel it.",
    { status: 409 },
  );
}

function startedEvent(threadId: string, runId: string, messages: Message[]): Event {
  const input = { threadId, runId, messages, tools: [], context: [] };
  return { type: EventType.RUN_STARTED, threadId, runId, input, timestamp: Date.now() };
}

/** For a client that sent nothing new: it is brought up to date, and no turn is added. */
function unchanged(threadId: string, runId: string, messages: Message[]): StartedRun {
  const events: Event[] = [
    startedEvent(threadId, runId, []),
    { type: EventType.MESSAGES_SNAPSHOT, messages },
    finished({ threadId, id: runId }),
  ];
  return {
    threadId,
    runId,
    async *events() {
      yield events.map((event, index) => ({ id: index + 1, event }));
    },
  };
}
