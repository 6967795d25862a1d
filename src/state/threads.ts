import { withoutSecrets } from "../base/addresses.ts";
import { newId } from "../base/ids.ts";
import { Problem } from "../base/problem.ts";
import { cleanText } from "../base/text.ts";
import type { Config } from "../config/index.ts";
import type { Engine } from "../duckdb/engine.ts";
import type { Database } from "../postgres/database.ts";
import type { ThreadList, ThreadSummary } from "../wire/threads.ts";
import { createBlobs } from "./blobs.ts";
import { Library } from "./library.ts";
import { SHELF, type Shelf } from "./library-rows.ts";
import { ThreadMap } from "./map.ts";
import { createSecretMemory, Secrets } from "./secrets.ts";
import { mentions } from "./thread-search.ts";
import { threadDeleted } from "./value-rows.ts";
import { type Storage, ThreadValues } from "./values.ts";

/** The owner of everything when logins are off. */
export const LOCAL_USER = "local";

/** Holding one is the proof of ownership: only `Threads` makes them. */
export interface Thread {
  /** Never used again, so work for a deleted thread cannot land in another. Clients do not see it. */
  id: string;
  /** What its owner calls it: the `threadId` of the API. Free again once the thread is deleted. */
  name: string;
  owner: string;
  title: string;
  agent: string | null;
  endedTurns: number;
  values: ThreadValues;
  map: ThreadMap;
  secrets: Secrets;
}

type ThreadRow = Pick<Thread, "id" | "name" | "owner" | "title" | "agent" | "endedTurns"> & {
  isNew?: boolean;
  shelf: Shelf;
};

const COLUMNS = `id, name, owner, title, agent, ended_turns AS "endedTurns", ${SHELF} AS shelf`;

/** Unless it holds later turns than the branch does. The agent then starts from the log. */
const COPY_CHECKPOINT = `WITH copied AS (
    INSERT INTO checkpoints (thread_id, turn, checkpoint_id, checkpoint, metadata)
    SELECT $1, turn, checkpoint_id, checkpoint, metadata FROM checkpoints
    WHERE thread_id = $2 AND turn <= $3 RETURNING thread_id
  ), blobs AS (
    INSERT INTO checkpoint_blobs (thread_id, channel, version, type, blob)
    SELECT copied.thread_id, channel, version, type, blob
    FROM copied, checkpoint_blobs b WHERE b.thread_id = $2
  )
  INSERT INTO checkpoint_writes (thread_id, checkpoint_id, task_id, task_path, idx, channel, type, blob)
  SELECT copied.thread_id, checkpoint_id, task_id, task_path, idx, channel, type, blob
  FROM copied, checkpoint_writes w WHERE w.thread_id = $2`;

export class Threads {
  readonly storage: Storage;
  readonly #secretMemory = createSecretMemory();

  private constructor(storage: Storage) {
    this.storage = storage;
  }

  static async create(config: Config, database: Database, engine: Engine): Promise<Threads> {
    const keywords = await engine.rows<{ word: string }>(
      `SELECT keyword_name AS word FROM duckdb_keywords()
       WHERE keyword_category IN ('reserved', 'type_function')`,
    );
    const reservedWords = new Set(keywords.map(({ word }) => word));
    const blobs = createBlobs(database, config.cacheDir);
    return new Threads({ config, database, engine, blobs, reservedWords });
  }

  secretsOf(owner: string): Secrets {
    return new Secrets(this.#secretMemory, owner);
  }

  libraryOf(owner: string): Library {
    return new Library(this.storage, owner);
  }

  /** Each user has names of their own, so another's thread is as unknown as one that never was. */
  async find(owner: string, name: string): Promise<Thread | undefined> {
    return this.#first(`SELECT ${COLUMNS} FROM threads WHERE owner = $1 AND name = $2`, [
      owner,
      name,
    ]);
  }

  async open(owner: string, name: string): Promise<Thread> {
    const thread = await this.find(owner, name);
    if (thread) return thread;
    throw new Problem("not_found", `There is no thread ${JSON.stringify(name)}.`, { status: 404 });
  }

  /** Also marks it as used. A `hidden` thread is never listed, and is deleted once idle. */
  async openOrCreate(owner: string, name: string, { hidden = false } = {}): Promise<Thread> {
    return this.#one(
      `INSERT INTO threads (id, owner, name, hidden) VALUES ($1, $2, $3, $4)
       ON CONFLICT (owner, name) DO UPDATE SET updated_at = now()
       RETURNING ${COLUMNS}, id = $1 AS "isNew"`,
      [newId(), owner, name, hidden],
    );
  }

  /** Most recently used first. `search` looks in titles, questions and answers. */
  async list(
    owner: string,
    query: { search: string; offset: number; limit: number },
  ): Promise<ThreadList> {
    const matching = `FROM threads t WHERE owner = $1 AND NOT hidden AND ${mentions("$2")}`;
    const { database } = this.storage;
    const parameters = [owner, cleanText(query.search)];
    const [rows, [counted]] = await Promise.all([
      database.query<Omit<ThreadSummary, "updatedAt"> & { updatedAt: Date }>(
        `SELECT name AS "threadId", title, agent, ended_turns AS turns, updated_at AS "updatedAt"
         ${matching} ORDER BY updated_at DESC, id OFFSET $3 LIMIT $4`,
        [...parameters, query.offset, query.limit],
      ),
      database.query<{ total: number }>(`SELECT count(*) AS total ${matching}`, parameters),
    ]);
    return {
      threads: rows.map((row) => ({
        ...row,
        title: withoutSecrets(row.title),
        updatedAt: row.updatedAt.toISOString(),
      })),
      total: counted?.total ?? 0,
    };
  }

  async update(
    { id }: Thread,
    changes: { title?: string; agent?: string | null },
  ): Promise<Thread> {
    const { title, agent } = changes;
    return this.#one(
      `UPDATE threads SET title = coalesce($2, title), agent = CASE WHEN $3 THEN $4 ELSE agent END
       WHERE id = $1 RETURNING ${COLUMNS}`,
      [
        id,
        title === undefined ? null : withoutSecrets(cleanText(title)),
        agent !== undefined,
        agent ?? null,
      ],
    );
  }

  /** Deletes its log, maps and values, and the content that no other thread shares. */
  async delete({ id }: Pick<Thread, "id">): Promise<void> {
    const held = await this.storage.database.transaction(async (transaction) => {
      // Waits for writes and branches under way, so that the list below has their content too.
      await transaction.query("SELECT FROM threads WHERE id = $1 FOR UPDATE", [id]);
      return transaction.query<{ hash: string }>(
        `WITH deleted AS (DELETE FROM threads WHERE id = $1)
         SELECT DISTINCT unnest(ARRAY[hash, original_hash]) AS hash
         FROM thread_values WHERE thread_id = $1`,
        [id],
      );
    });
    await this.storage.blobs.release(held.map(({ hash }) => hash).filter(Boolean));
  }

  /** A new thread that holds the first `turns` turns of another. Content is shared, not copied. */
  async branch(parent: Thread, name: string, turns: number): Promise<Thread> {
    const id = newId();
    await this.storage.database.transaction(async (transaction) => {
      // The lock keeps the parent from being deleted between one table's copy and the next.
      const made = await transaction.query(
        `INSERT INTO threads (id, name, owner, title, agent, ended_turns)
         SELECT $1, $2, owner, title, agent, $3 FROM threads WHERE id = $4 FOR KEY SHARE
         RETURNING id`,
        [id, name, turns, parent.id],
      );
      if (made.length === 0) throw threadDeleted();
      const copy = (table: string, columns: string, alsoWhere = "false") =>
        transaction.query(
          `INSERT INTO ${table} (thread_id, ${columns}) SELECT $1, ${columns} FROM ${table}
           WHERE thread_id = $2 AND (turn <= $3 OR ${alsoWhere})`,
          [id, parent.id, turns],
        );
      await copy(
        "runs",
        "turn, id, question, status, process_key, messages, ending, started_at, ended_at",
      );
      await copy("events", "turn, last_id, batch");
      await copy("maps", "turn, revision, intent");
      // What the user brought for the next turn comes along: that is the turn being rewritten.
      await copy(
        "thread_values",
        "seq, turn, key, name, kind, tool, bytes, hash, original_hash, facts, created_at",
        "turn = $3 + 1 AND facts->'origin'->>'type' <> 'call'",
      );
      await transaction.query(COPY_CHECKPOINT, [id, parent.id, turns]);
    });
    return this.open(parent.owner, name);
  }

  async #one(sql: string, parameters: unknown[]): Promise<Thread> {
    return (await this.#first(sql, parameters)) ?? Promise.reject(threadDeleted());
  }

  async #first(sql: string, parameters: unknown[]): Promise<Thread | undefined> {
    const [row] = await this.storage.database.query<ThreadRow>(sql, parameters);
    if (!row) return undefined;
    const { shelf, isNew, ...columns } = row;
    return {
      ...columns,
      // 0.1.0 stored titles as they were typed.
      title: withoutSecrets(row.title),
      values: new ThreadValues(this.storage, row.id, row.owner, shelf),
      map: new ThreadMap(this.storage.database, row.id, isNew),
      secrets: this.secretsOf(row.owner),
    };
  }
}
