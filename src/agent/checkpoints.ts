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
const RUN =
  "SELECT thread_id, turn FROM runs WHERE thread_id = $1 AND id = $2 AND status = 'running' FOR SHARE";

const PUT = `WITH run AS (${RUN}), blobs AS (
    INSERT INTO checkpoint_blobs (thread_id, channel, version, type, blob)
    SELECT thread_id, channel, version, CASE WHEN value IS NULL THEN 'empty' ELSE 'json' END,
      convert_to(value, 'UTF8')
    FROM run, unnest($6::text[], $7::text[], $8::text[]) AS changed (channel, version, value)
    ON CONFLICT (thread_id, channel)
    DO UPDATE SET version = excluded.version, type = excluded.type, blob = excluded.blob
  ), writes AS (
    DELETE FROM checkpoint_writes WHERE thread_id IN (SELECT thread_id FROM run)
  )
  INSERT INTO checkpoints (thread_id, turn, checkpoint_id, checkpoint, metadata)
  SELECT thread_id, turn, $3, $4::text::jsonb, $5::text::jsonb FROM run
  ON CONFLICT (thread_id) DO UPDATE SET turn = excluded.turn,
    checkpoint_id = excluded.checkpoint_id, checkpoint = excluded.checkpoint, metadata = excluded.metadata`;

const PUT_INTERRUPT = `WITH run AS (${RUN})
  INSERT INTO checkpoint_writes (thread_id, checkpoint_id, task_id, task_path, idx, channel, type, blob)
  SELECT thread_id, $3, $4, $5, $6, $7, $8, $9 FROM run ON CONFLICT DO NOTHING`;

/**
 * LangGraph's saver, for one run. It keeps only the thread's newest checkpoint: each step replaces
 * the channels that it changed, in one statement.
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
    this.#loaded ??= super.getTuple(config);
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
      const channels = Object.keys(changed);
      // The log is the record, so a checkpoint is never ahead of it.
      await reporter.stored();
      await this.#write(PUT, [
        checkpoint.id,
        JSON.stringify(checkpoint),
        JSON.stringify(metadata),
        channels,
        Object.values(changed).map(String),
        channels.map((name) => (name in values ? JSON.stringify(values[name] ?? null) : null)),
      ]);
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
    const { thread } = this.#turn;
    const interrupts = writes.filter(([channel]) => channel === INTERRUPT);
    const id = configurable?.checkpoint_id;
    const rows = await this._dumpWrites(thread.id, "", id, taskId, interrupts, taskPath);
    for (const [, , ...row] of rows) await this.#write(PUT_INTERRUPT, row);
  }

  #write(sql: string, parameters: unknown[]): Promise<unknown> {
    const { services, thread, runId } = this.#turn;
    return patiently(() => services.database.query(sql, [thread.id, runId, ...parameters]));
  }
}
