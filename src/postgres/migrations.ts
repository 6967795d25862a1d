import { Problem } from "../base/problem.ts";
import type { Database, Transaction } from "./database.ts";
import { recordCalls } from "./record-calls.ts";

type Migration = string | ((transaction: Transaction) => Promise<void>);

/** The stored format's version is the number applied. Once released, an entry never changes. */
const MIGRATIONS: Migration[] = [
  `
  CREATE TABLE threads (
    id text PRIMARY KEY,
    owner text NOT NULL,
    title text NOT NULL DEFAULT '',
    agent text,
    -- What is stored between turns belongs to the next one: ended_turns + 1.
    ended_turns integer NOT NULL DEFAULT 0,
    -- An MCP client's thread: never listed, and deleted once idle.
    hidden boolean NOT NULL DEFAULT false,
    updated_at timestamptz NOT NULL DEFAULT now()
  );
  CREATE INDEX ON threads (owner, updated_at DESC);

  CREATE TABLE runs (
    thread_id text NOT NULL REFERENCES threads ON DELETE CASCADE,
    -- Two runs at once would claim the same turn, so this key is the one-run-per-thread rule.
    turn integer NOT NULL,
    id text NOT NULL,
    question text NOT NULL,
    status text NOT NULL DEFAULT 'running',
    process_key bigint NOT NULL,
    -- The log, folded into messages and its last event.
    messages json NOT NULL,
    ending json,
    started_at timestamptz NOT NULL DEFAULT now(),
    ended_at timestamptz,
    PRIMARY KEY (thread_id, turn),
    UNIQUE (thread_id, id)
  );
  CREATE INDEX ON runs (process_key) WHERE status = 'running';

  CREATE TABLE events (
    thread_id text NOT NULL,
    turn integer NOT NULL,
    last_id integer NOT NULL,
    batch json NOT NULL,
    PRIMARY KEY (thread_id, turn, last_id),
    FOREIGN KEY (thread_id, turn) REFERENCES runs ON DELETE CASCADE
  );

  CREATE TABLE blobs (
    hash text PRIMARY KEY,
    bytes bigint NOT NULL,
    touched_at timestamptz NOT NULL DEFAULT now()
  );

  CREATE TABLE chunks (
    hash text NOT NULL REFERENCES blobs ON DELETE CASCADE,
    position integer NOT NULL,
    data bytea NOT NULL,
    PRIMARY KEY (hash, position)
  );
  -- Parquet and images are compressed already.
  ALTER TABLE chunks ALTER COLUMN data SET STORAGE EXTERNAL;

  CREATE TABLE thread_values (
    thread_id text NOT NULL REFERENCES threads ON DELETE CASCADE,
    seq integer NOT NULL,
    turn integer NOT NULL,
    key text NOT NULL,
    name text NOT NULL,
    kind text NOT NULL,
    tool text NOT NULL,
    bytes bigint NOT NULL,
    hash text REFERENCES blobs,
    original_hash text REFERENCES blobs,
    facts json NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (thread_id, seq),
    UNIQUE (thread_id, name)
  );
  CREATE INDEX ON thread_values (hash);
  CREATE INDEX ON thread_values (original_hash);

  CREATE TABLE maps (
    thread_id text NOT NULL REFERENCES threads ON DELETE CASCADE,
    turn integer NOT NULL,
    revision integer NOT NULL,
    intent json NOT NULL,
    PRIMARY KEY (thread_id, turn)
  );

  CREATE TABLE sessions (
    token_hash text PRIMARY KEY,
    expires_at timestamptz NOT NULL
  );
  `,
  recordCalls,
  // The tables that LangGraph's PostgresSaver reads, keyed so that a thread has only one checkpoint.
  `
  CREATE TABLE checkpoints (
    thread_id text PRIMARY KEY REFERENCES threads ON DELETE CASCADE,
    turn integer NOT NULL,
    checkpoint_ns text NOT NULL DEFAULT '',
    checkpoint_id text NOT NULL,
    parent_checkpoint_id text,
    checkpoint jsonb NOT NULL,
    metadata jsonb NOT NULL
  );

  CREATE TABLE checkpoint_blobs (
    thread_id text NOT NULL REFERENCES threads ON DELETE CASCADE,
    checkpoint_ns text NOT NULL DEFAULT '',
    channel text NOT NULL,
    version text NOT NULL,
    type text NOT NULL,
    blob bytea,
    PRIMARY KEY (thread_id, channel)
  );
  -- Rewritten at every step, so not worth compressing.
  ALTER TABLE checkpoint_blobs ALTER COLUMN blob SET STORAGE EXTERNAL;

  CREATE TABLE checkpoint_writes (
    thread_id text NOT NULL REFERENCES threads ON DELETE CASCADE,
    checkpoint_ns text NOT NULL DEFAULT '',
    checkpoint_id text NOT NULL,
    task_id text NOT NULL,
    task_path text NOT NULL,
    idx integer NOT NULL,
    channel text NOT NULL,
    type text NOT NULL,
    blob bytea NOT NULL,
    PRIMARY KEY (thread_id, checkpoint_id, task_id, idx)
  );
  `,
  // From here on a thread's id is made by the server and never used again. Its owner's id for it is its name.
  `
  ALTER TABLE threads ADD COLUMN name text;
  UPDATE threads SET name = id;
  ALTER TABLE threads ALTER COLUMN name SET NOT NULL, ADD UNIQUE (owner, name);
  `,
  // A share is a copy, and refers to nothing of its thread's. Its id is the secret in its link.
  `
  CREATE TABLE shares (
    id text PRIMARY KEY,
    thread_id text NOT NULL REFERENCES threads ON DELETE CASCADE,
    title text NOT NULL,
    turns integer NOT NULL,
    withheld json NOT NULL,
    plotly boolean NOT NULL,
    snapshot bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
  );
  CREATE INDEX ON shares (thread_id);
  -- It is compressed already.
  ALTER TABLE shares ALTER COLUMN snapshot SET STORAGE EXTERNAL;
  `,
  // A row for each version of a name. It refers to no thread, and so outlives them all.
  `
  CREATE TABLE library (
    id text PRIMARY KEY,
    owner text NOT NULL,
    name text NOT NULL,
    version integer NOT NULL,
    title text NOT NULL,
    rows bigint,
    bytes bigint NOT NULL,
    hash text NOT NULL REFERENCES blobs,
    original_hash text REFERENCES blobs,
    -- The area that a link was fetched for.
    input_hash text REFERENCES blobs,
    facts json NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    -- When its link last gave these rows.
    checked_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (owner, name, version)
  );
  CREATE INDEX ON library (hash);
  CREATE INDEX ON library (original_hash);
  CREATE INDEX ON library (input_hash);
  `,
];

export const FORMAT_VERSION = MIGRATIONS.length;

/** Above every process key. */
const MIGRATION_LOCK = 2 ** 48;

export function migrate(database: Database): Promise<void> {
  return database.transaction((transaction) => migrateTo(transaction, FORMAT_VERSION));
}

export async function migrateTo(transaction: Transaction, target: number): Promise<void> {
  await transaction.script(`
    SELECT pg_advisory_xact_lock(${MIGRATION_LOCK});
    CREATE TABLE IF NOT EXISTS format_versions (version integer PRIMARY KEY);
  `);
  const [stored] = await transaction.query<{ version: number | null }>(
    "SELECT max(version) AS version FROM format_versions",
  );
  let version = stored?.version ?? 0;
  if (version > FORMAT_VERSION) throw newerFormat(version);
  for (const migration of MIGRATIONS.slice(version, target)) {
    await (typeof migration === "string" ? transaction.script(migration) : migration(transaction));
    await transaction.query("INSERT INTO format_versions VALUES ($1)", [++version]);
  }
}

export function newerFormat(version: number): Problem {
  return new Problem(
    "newer_format",
    `This data is in format ${version}, and this Plumbline reads up to ${FORMAT_VERSION}. Upgrade Plumbline; nothing was changed.`,
  );
}
