import type { RunnableConfig } from "@langchain/core/runnables";
import type { Checkpoint, CheckpointMetadata, CheckpointTuple } from "@langchain/langgraph/web";
import { INTERRUPT } from "@langchain/langgraph/web";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import type { Pool } from "pg";
import { patiently } from "../postgres/patience.ts";
import type { Turn } from "./turn.ts";

type Versions = Checkpoint["channel_versions"];

/** The state is plain data. LangGraph's own reader would revive objects named inside a user's rows. */
const PLAIN_JSON: PostgresSaver["serde"] = {
  dumpsTyped: async (value) => ["json", Buffer.from(JSON.stringify(value ?? null))],
  loadsTyped: async (_type, bytes) => JSON.parse(Buffer.from(bytes).toString()),
};

/** A run that was given up for dead, or whose thread was deleted, writes nothing. */
const PUT_INTERRUPT = `INSERT INTO checkpoint_writes
    (thread_id, checkpoint_id, task_id, task_path, idx, channel, type, blob)
  SELECT thread_id, $3, $4, $5, $6, $7, $8, $9 FROM runs
  WHERE thread_id = $1 AND id = $2 AND status = 'running' FOR SHARE ON CONFLICT DO NOTHING`;

/**
 * LangGraph's saver, for one run. It keeps only the thread's newest checkpoint: each step replaces
 * the channels that it changed, in the statement that stores its events.
 */
export class RunSaver extends PostgresSaver {
  readonly #turn: Turn;
  #loaded: Promise<CheckpointTuple | undefined> | undefined;

  constructor(turn: Turn) {
    const { database } = turn.services;
    const pool = {
      query: async (sql: string, given: unknown[]) => ({ rows: await database.query(sql, given) }),
    };
    super(pool as Pool, PLAIN_JSON);
    this.#turn = turn;
  }

  /** Read once, for the graph and for whoever prepares its input. */
  override getTuple(config: RunnableConfig): Promise<CheckpointTuple | undefined> {
    const { history, reporter } = this.#turn;
    const isFirst = history.length === 0 && reporter.messages.length === 1;
    this.#loaded ??= isFirst ? Promise.resolve(undefined) : super.getTuple(config);
    return this.#loaded;
  }

  override async put(
    _config: RunnableConfig,
    { channel_values: values, ...checkpoint }: Checkpoint,
    metadata: CheckpointMetadata,
    changed: Versions,
  ): Promise<RunnableConfig> {
    const { thread, reporter } = this.#turn;
    // The input is saved a moment later, as the state.
    if (metadata.source !== "input") {
      const channels = Object.entries(changed).map(([name, version]) => [
        name,
        { version: String(version), value: name in values ? (values[name] ?? null) : undefined },
      ]);
      reporter.checkpoint({ checkpoint, metadata, changed: Object.fromEntries(channels) });
    }
    return { configurable: { thread_id: thread.id, checkpoint_id: checkpoint.id } };
  }

  /** A step has one task, so whatever else that writes is in the checkpoint that follows at once. */
  override async putWrites(
    { configurable }: RunnableConfig,
    writes: [string, unknown][],
    taskId: string,
    taskPath?: string,
  ): Promise<void> {
    const interrupts = writes.filter(([channel]) => channel === INTERRUPT);
    if (interrupts.length === 0) return;
    const { services, thread, runId, reporter } = this.#turn;
    await reporter.stored();
    const id = configurable?.checkpoint_id;
    const rows = await this._dumpWrites(thread.id, "", id, taskId, interrupts, taskPath);
    for (const [, , ...row] of rows)
      await patiently(() => services.database.query(PUT_INTERRUPT, [thread.id, runId, ...row]));
  }
}
