import { newId } from "../base/ids.ts";
import { codeOf, Problem } from "../base/problem.ts";
import { cleanJson, cleanText, count, cut } from "../base/text.ts";
import { FOREIGN_KEY_VIOLATION } from "../postgres/database.ts";
import type { LibraryItem } from "../wire/library.ts";
import { type Kept, selectVersions, type Version } from "./library-rows.ts";
import { threadDeleted } from "./value-rows.ts";
import type { Storage } from "./values.ts";

export const MAX_NAMES = 200;
export const MAX_VERSIONS = 1000;

type Listed = Omit<LibraryItem["versions"][number], "keptAt"> & {
  name: string;
  id: string;
  keptAt: Date;
  checkedAt: Date;
};

/** What one user keeps under names of their own. Content is shared with threads, not copied. */
export class Library {
  readonly #storage: Storage;
  readonly #owner: string;

  constructor(storage: Storage, owner: string) {
    this.#storage = storage;
    this.#owner = owner;
  }

  /** By name. With `only`, just that one. */
  async list(only?: string): Promise<LibraryItem[]> {
    const { database } = this.#storage;
    const listed = await database.query<Listed>(
      `SELECT id, name, version, title, rows, bytes, created_at AS "keptAt", checked_at AS "checkedAt"
       FROM library WHERE owner = $1 AND name = coalesce($2, name) ORDER BY name, version DESC`,
      [this.#owner, only ?? null],
    );
    const byName = new Map<string, Listed[]>();
    for (const row of listed) byName.get(row.name)?.push(row) ?? byName.set(row.name, [row]);
    const newest = await selectVersions(database, "AND id = ANY($2) ORDER BY name", [
      this.#owner,
      [...byName.values()].map(([first]) => first?.id),
    ]);
    return newest.map((version) => itemOf(version, byName.get(version.name) ?? []));
  }

  async item(name: string): Promise<LibraryItem> {
    const [item] = await this.list(name);
    return item ?? Promise.reject(notKept(name));
  }

  /** The newest version, unless another is asked for. */
  async find(name: string, version?: number): Promise<Version | undefined> {
    const [found] = await selectVersions(
      this.#storage.database,
      "AND name = $2 AND version = coalesce($3, version) ORDER BY version DESC LIMIT 1",
      [this.#owner, cleanText(name), version ?? null],
    );
    return found;
  }

  async get(name: string, version?: number): Promise<Version> {
    return (await this.find(name, version)) ?? Promise.reject(notKept(name, version));
  }

  /** Adds a version. If a writer beside it takes that number first, it tries the next. */
  async put(name: string, kept: Kept): Promise<LibraryItem> {
    const { database } = this.#storage;
    await this.#checkRoom(name);
    const { title, table, bytes, hash, originalHash, link } = kept;
    const hashes = [hash, originalHash, link?.input?.hash ?? null];
    const row = [cleanText(title), table?.rows ?? null, bytes, ...hashes, cleanJson(kept)];
    for (;;) {
      const inserted = await database
        .query(
          `INSERT INTO library (id, owner, name, version, title, rows, bytes, hash, original_hash, input_hash, facts)
           SELECT $1, $2, $3, coalesce(max(version), 0) + 1, $4, $5, $6, $7, $8, $9, $10::text::json
           FROM library WHERE owner = $2 AND name = $3 ON CONFLICT DO NOTHING RETURNING id`,
          [newId(), this.#owner, name, ...row],
        )
        .catch((error) => {
          throw codeOf(error) === FOREIGN_KEY_VIOLATION ? threadDeleted() : error;
        });
      if (inserted.length > 0) return this.item(name);
    }
  }

  /** Its link still gives the same rows. */
  async markChecked({ id }: Version): Promise<void> {
    await this.#storage.database.query("UPDATE library SET checked_at = now() WHERE id = $1", [id]);
  }

  /** Removes a name, or one of its earlier versions. Threads keep what they have read. */
  async remove(name: string, version?: number): Promise<void> {
    const newest = await this.get(name);
    if (version === newest.version) {
      const detail = `Version ${version} is the newest of ${name}. Keep another over it first, or remove ${name} whole.`;
      throw new Problem("invalid_request", detail, { status: 409 });
    }
    const held = await this.#storage.database.query<{ hash: string | null }>(
      `WITH removed AS (
         DELETE FROM library WHERE owner = $1 AND name = $2 AND version = coalesce($3, version) RETURNING *)
       SELECT DISTINCT unnest(ARRAY[hash, original_hash, input_hash]) AS hash FROM removed`,
      [this.#owner, name, version ?? null],
    );
    if (held.length === 0) throw notKept(name, version);
    await this.#storage.blobs.release(held.flatMap(({ hash }) => hash ?? []));
  }

  async #checkRoom(name: string): Promise<void> {
    const [held] = await this.#storage.database.query<{ names: number; versions: number }>(
      `SELECT count(DISTINCT name) FILTER (WHERE name <> $2) AS names, count(*) FILTER (WHERE name = $2) AS versions
       FROM library WHERE owner = $1`,
      [this.#owner, name],
    );
    const { names = 0, versions = 0 } = held ?? {};
    if (names < MAX_NAMES && versions < MAX_VERSIONS) return;
    const detail = `A library holds ${count(MAX_NAMES, "name")}, each with ${count(MAX_VERSIONS, "version")}. Remove one that you no longer need.`;
    throw new Problem("too_large", detail, { status: 413 });
  }
}

function itemOf(newest: Version, listed: Listed[]): LibraryItem {
  const { name, version, kind, title, bytes, table, sources, doubts, link } = newest;
  const checkedAt = (listed[0]?.checkedAt ?? newest.keptAt).toISOString();
  return {
    name,
    version,
    kind,
    title,
    rows: table?.rows,
    bytes,
    keptAt: newest.keptAt.toISOString(),
    columns: table?.columns,
    sources,
    doubts,
    link: link && { url: link.url, checkedAt },
    versions: listed.map(({ version, title, rows, bytes, keptAt }) => ({
      version,
      title,
      rows: rows ?? undefined,
      bytes,
      keptAt: keptAt.toISOString(),
    })),
  };
}

function notKept(name: string, version?: number): Problem {
  const what = `${version ? `version ${version} of ` : ""}${JSON.stringify(cut(name, 80))}`;
  return new Problem("not_found", `Your library has no ${what}.`, { status: 404 });
}
