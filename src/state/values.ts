import { readFile, stat, writeFile } from "node:fs/promises";
import pRetry from "p-retry";
import { codeOf, Problem } from "../base/problem.ts";
import { withScratch } from "../base/scratch.ts";
import { cleanJson, cleanText, cut } from "../base/text.ts";
import type { Config } from "../config/index.ts";
import type { Engine } from "../duckdb/engine.ts";
import { describeTable, geoJsonToParquet, type Job, recordsToParquet } from "../duckdb/parquet.ts";
import type { Row } from "../duckdb/rows.ts";
import { readParquet } from "../duckdb/sql.ts";
import { toFeature } from "../geometry/geojson.ts";
import { type Database, FOREIGN_KEY_VIOLATION } from "../postgres/database.ts";
import { HANDLE_PREFIX, type Value, type ValueKind } from "../wire/values.ts";
import type { Blob, Blobs } from "./blobs.ts";
import type { Draft, DraftContent } from "./drafts.ts";
import { LibraryCopies } from "./library-copies.ts";
import type { LooseValue, Shelf } from "./library-rows.ts";
import type { Authorship } from "./lineage.ts";
import { type ReservedWords, sqlName } from "./names.ts";
import { checkQuota } from "./quota.ts";
import {
  amendValue,
  ENTRY_COLUMNS,
  insertValue,
  type Naming,
  selectValues,
  type ValueEntry,
} from "./value-rows.ts";

export interface Storage {
  config: Config;
  database: Database;
  engine: Engine;
  blobs: Blobs;
  reservedWords: ReservedWords;
}

export interface Page {
  offset?: number;
  limit?: number;
}

const LARGE_FILE_BYTES = 8e6;

export const TABULAR: readonly ValueKind[] = ["table", "layer"];

/** One thread's values. None is ever changed or removed. */
export class ThreadValues {
  readonly library: LibraryCopies;
  readonly #storage: Storage;
  readonly #threadId: string;
  readonly #owner: string;

  constructor(storage: Storage, threadId: string, owner: string, shelf: Shelf) {
    this.#storage = storage;
    this.#threadId = threadId;
    this.#owner = owner;
    this.library = new LibraryCopies(storage.database, owner, shelf, this);
  }

  /** Every value's name and kind, oldest first. */
  entries(): Promise<ValueEntry[]> {
    return this.#storage.database.query(
      `SELECT ${ENTRY_COLUMNS} FROM thread_values WHERE thread_id = $1 ORDER BY seq`,
      [this.#threadId],
    );
  }

  /** Oldest first; with `newest`, only that many of the latest. */
  async list(newest?: number): Promise<Value[]> {
    return (await this.#select("ORDER BY seq DESC LIMIT $2", newest ?? null)).reverse();
  }

  /**
   * By short name, or else the newest write of a key or of a field (`place`), as of the end of
   * `turn`. Or else by its name in the owner's library. The `@state:` is optional.
   */
  async find(handle: string, turn?: number): Promise<Value | undefined> {
    const own = await this.#findOwn(handle, turn);
    const asked = bareHandle(handle).toLowerCase();
    const mayBeOlder = own?.origin.type === "library" && ![own.name, own.key].includes(asked);
    return turn === undefined && (!own || mayBeOlder) ? this.library.copyOf(asked) : own;
  }

  /** What a name in SQL means: the value of that short name, or else the library's. */
  async named(name: string): Promise<Value | undefined> {
    const [own] = await this.#select("AND name = $2", cleanText(name));
    return own ?? this.library.copyOf(name);
  }

  /** The thread's own values of those names, and perhaps that key, with all that they were made from. */
  withInputs(names: string[], key?: string): Promise<Value[]> {
    return this.#select(
      `AND name IN (
         WITH RECURSIVE lineage (name) AS (
           SELECT name FROM thread_values
           WHERE thread_id = $1 AND name = ANY($2) AND key = coalesce($3, key)
           UNION
           SELECT json_array_elements_text(facts->'origin'->'inputs')
           FROM lineage JOIN thread_values USING (name) WHERE thread_id = $1)
         TABLE lineage)`,
      names.map(cleanText),
      key ?? null,
    );
  }

  async #findOwn(handle: string, turn?: number): Promise<Value | undefined> {
    const [value] = await this.#select(
      `AND turn <= coalesce($3, turn)
       AND (name = lower($2) OR key = $2 OR right(key, length($2) + 1) = '/' || $2)
       ORDER BY name = lower($2) DESC, seq DESC LIMIT 1`,
      cleanText(bareHandle(handle)),
      turn ?? null,
    );
    return value;
  }

  /** Like `find`, but refuses a missing or wrong-kind value, and lists the handles that would fit. */
  async get(handle: string, kinds?: readonly ValueKind[]): Promise<Value> {
    const value = await this.find(handle);
    if (value && (!kinds || kinds.includes(value.kind))) return value;
    const fitting = await this.describeHandles(kinds);
    if (value) {
      const wanted = kinds?.join(" or ");
      throw new Problem(
        "wrong_kind",
        `${value.name} is of kind ${value.kind}, not ${wanted}. ${fitting}`,
        {
          plain: `${value.title ?? value.name} is not a ${wanted}. Type @ to choose another result.`,
        },
      );
    }
    const asked = JSON.stringify(cut(bareHandle(handle), 80));
    throw new Problem("unknown_handle", `Nothing is stored as ${asked}. ${fitting}`, {
      status: 404,
      plain: `There is no result named ${asked}. Type @ to choose one.`,
    });
  }

  /** A sentence that lists the newest handles of those kinds. */
  async describeHandles(kinds?: readonly ValueKind[]): Promise<string> {
    const entries = await this.entries();
    const fitting = entries.filter(({ kind }) => !kinds || kinds.includes(kind)).slice(-20);
    const kept = (await this.library.newest()).filter(({ kind }) => !kinds || kinds.includes(kind));
    const handles = [...fitting, ...kept.slice(0, 20)].map(({ name }) => HANDLE_PREFIX + name);
    if (handles.length === 0) return `This thread has no ${kinds?.join(" or ") ?? "value"} yet.`;
    return `These would fit: ${[...new Set(handles)].join(", ")}.`;
  }

  /** A local, read-only copy of the content, with no file ending. Parquet for a table or a layer. */
  async file(value: Value): Promise<string> {
    return this.#storage.blobs.file(retained(value, value.hash));
  }

  async originalFile(value: Value): Promise<string> {
    return this.#storage.blobs.file(retained(value, value.originalHash));
  }

  /** Rows in their stored order, with the geometry as GeoJSON. */
  async rows(value: Value, { offset = 0, limit }: Page = {}): Promise<Row[]> {
    const table = readParquet(await this.file(value));
    return this.#storage.engine.rows(`FROM ${table} LIMIT ${limit ?? "ALL"} OFFSET ${offset}`);
  }

  /** The content as it reads over HTTP: row objects, GeoJSON, an image with base64, or JSON. */
  async read(value: Value, page?: Page): Promise<unknown> {
    if (value.kind === "table") return this.rows(value, page);
    if (value.kind === "layer") {
      const features = (await this.rows(value, page)).map(toFeature);
      return (value.table?.single && features[0]) || { type: "FeatureCollection", features };
    }
    const content = await readFile(await this.file(value));
    if (!value.image) return JSON.parse(content.toString());
    const { mediaType, width, height, details } = value.image;
    return { ...details, media_type: mediaType, width, height, base64: content.toString("base64") };
  }

  add(draft: Draft, authorship: Authorship, signal?: AbortSignal): Promise<Value> {
    const { config, engine, blobs, reservedWords } = this.#storage;
    const { toolset, tool, field, role } = authorship;
    const { name, title, notes = [], doubts = [], originalFile, single } = draft.options;
    const { file: fileFacts, replaces } = draft.options;
    // A correction is made to be rid of the earlier reading's doubts.
    const inherited = fileFacts ? [] : authorship.origin.doubts;
    const origin = { ...authorship.origin, doubts: [...new Set([...inherited, ...doubts])] };
    const naming = {
      stem: sqlName(name ?? field, name ? reservedWords : new Set()),
      bareFirst: name !== undefined,
    };
    return withScratch(config.cacheDir, async (scratch) => {
      const { file, ...described } = await toFile(draft.content, config, {
        engine,
        scratch,
        signal,
      });
      if (described.table && single) described.table.single = true;
      await checkQuota(this.#storage, this.#owner, originalFile ? [file, originalFile] : [file]);
      const written: string[] = [];
      const store = async () => {
        const originalHash = originalFile ? (await blobs.put(originalFile, signal)).hash : null;
        if (originalHash) written.push(originalHash);
        const key = cleanText(`${toolset}/${tool}/${field}`);
        const facts = { ...described, role, title, notes, origin, file: fileFacts, replaces };
        const insert = ({ hash, bytes, unwritten }: Blob) => {
          written.push(hash);
          signal?.throwIfAborted();
          const value = { ...facts, key, tool, hash, originalHash, bytes };
          return this.insert(value, naming, unwritten);
        };
        return blobs.putWith(file, insert, signal);
      };
      // Deleting another thread with the same content can take the blob away in between.
      const shouldRetry = ({ error }: { error: Error }) => codeOf(error) === FOREIGN_KEY_VIOLATION;
      return pRetry(store, { retries: 2, minTimeout: 0, shouldRetry }).catch(async (error) => {
        // The thread may have been deleted meanwhile, and its content must not outlast it.
        await blobs.release(written).catch(() => {});
        throw error;
      });
    });
  }

  /** Lists a value whose content is stored already, or is `unwritten`. */
  insert(value: LooseValue, naming: Naming, unwritten?: Uint8Array): Promise<Value> {
    return insertValue(this.#storage.database, this.#threadId, value, naming, unwritten);
  }

  /** Stores a large `file` while `read` makes drafts of it, so that `add` finds it there already. */
  async storingWhile<Result>(
    file: string,
    read: () => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    if ((await stat(file)).size < LARGE_FILE_BYTES) return read();
    await checkQuota(this.#storage, this.#owner, [file]);
    const { blobs } = this.#storage;
    const [result, stored] = await Promise.allSettled([read(), blobs.put(file, signal)]);
    // If only the storing failed, `add` tries again and says why.
    if (result.status === "fulfilled") return result.value;
    if (stored.status === "fulfilled") await blobs.release([stored.value.hash]);
    throw result.reason;
  }

  /** Content never changes. Only what a correction says of a value does. */
  async amend(name: string, changes: Pick<Value, "origin" | "replacedBy">): Promise<void> {
    await amendValue(this.#storage.database, this.#threadId, name, changes);
  }

  #select(clause: string, ...parameters: unknown[]): Promise<Value[]> {
    return selectValues(this.#storage.database, clause, [this.#threadId, ...parameters]);
  }
}

function bareHandle(handle: string): string {
  return handle.trim().replace(/^@(state:)?/, "");
}

function retained({ name }: Value, hash: string | null): string {
  if (hash) return hash;
  throw new Problem("gone", `${name} is past RETENTION_DAYS and was removed. Make it again.`, {
    status: 410,
  });
}

type Described = Pick<Value, "kind" | "table" | "image"> & { file: string };

async function toFile(content: DraftContent, config: Config, job: Job): Promise<Described> {
  const tabular = async (parquet: string): Promise<Described> => {
    const { file, facts } = await describeTable(parquet, job);
    return { file, kind: facts.geometryTypes ? "layer" : "table", table: facts };
  };
  const written = async (data: string | Uint8Array) => {
    const file = await job.scratch("bin");
    await writeFile(file, data);
    return file;
  };
  switch (content.type) {
    case "parquet":
      return tabular(content.file);
    case "records":
      return tabular(await recordsToParquet(content.records, job));
    case "geojson":
      return tabular(await geoJsonToParquet(content.geojson, config.QUERY_TIMEOUT_SECONDS, job));
    case "image":
      return { file: await written(content.data), kind: "image", image: content.facts };
    case "json":
      return { file: await written(cleanJson(content.value ?? null)), kind: "json" };
  }
}
