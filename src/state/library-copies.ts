import { LRUCache } from "lru-cache";
import { codeOf } from "../base/problem.ts";
import { type Database, FOREIGN_KEY_VIOLATION } from "../postgres/database.ts";
import type { Value } from "../wire/values.ts";
import { aliasOf, copyStem, parseAlias } from "./library-names.ts";
import { type LooseValue, type Shelf, selectVersions, type Version } from "./library-rows.ts";
import { byUser } from "./lineage.ts";
import type { Naming } from "./value-rows.ts";

/** By id. A version never changes, so telling a model of a library takes no round trip. */
const known = new LRUCache<string, Version>({
  maxSize: 16e6,
  sizeCalculation: (version) => JSON.stringify(version).length,
});

/** What the copies need of their thread. */
export interface CopyHolder {
  list(): Promise<Value[]>;
  insert(value: LooseValue, naming: Naming): Promise<Value>;
}

/**
 * The owner's library, as it was when the thread was opened. A version that is named here is copied
 * into the thread under a short name of its own, so whatever read it goes on reading that version.
 */
export class LibraryCopies {
  readonly #database: Database;
  readonly #owner: string;
  readonly #shelf: Map<string, string>;
  readonly #thread: CopyHolder;
  readonly #copies = new Map<string, Promise<Value | undefined>>();
  #isDetached = false;

  constructor(database: Database, owner: string, shelf: Shelf, thread: CopyHolder) {
    this.#database = database;
    this.#owner = owner;
    this.#shelf = new Map(Object.entries(shelf));
    this.#thread = thread;
  }

  get names(): string[] {
    return [...this.#shelf.keys()];
  }

  /** The newest version under each name, the last to be kept first. */
  async newest(): Promise<Version[]> {
    const versions = await this.#versions([...this.#shelf.values()]);
    return versions.sort((a, b) => Number(b.keptAt) - Number(a.keptAt));
  }

  /** The thread's copy of `stores` or `stores_v2`, which is made if need be. */
  async copyOf(alias: string): Promise<Value | undefined> {
    if (this.#isDetached) return (await this.#held(alias)).at(-1);
    const id = this.#shelf.get(parseAlias(alias).name);
    if (!id) return undefined;
    const copy = this.#copies.get(alias) ?? this.#copy(alias, id);
    this.#copies.set(alias, copy);
    return copy;
  }

  /** From now on a name means the thread's last copy of it. A replay makes its copies itself. */
  detach(): void {
    this.#isDetached = true;
  }

  async #copy(alias: string, newestId: string): Promise<Value | undefined> {
    const { name, version: number } = parseAlias(alias);
    const [version] = await (number
      ? selectVersions(this.#database, "AND name = $2 AND version = $3", [
          this.#owner,
          name,
          number,
        ])
      : this.#versions([newestId]));
    if (!version) return undefined;
    const held = (await this.#held(alias)).find(
      ({ hash, origin }) => hash === version.hash && origin.arguments.version === version.version,
    );
    const naming = { stem: copyStem(alias), bareFirst: true };
    return (
      held ??
      this.#thread.insert(copyOfVersion(version, alias), naming).catch((error) => {
        // It has just been removed from the library.
        if (codeOf(error) === FOREIGN_KEY_VIOLATION) return undefined;
        throw error;
      })
    );
  }

  async #held(alias: string): Promise<Value[]> {
    return (await this.#thread.list()).filter(({ name }) => aliasOf(name) === alias);
  }

  async #versions(ids: string[]): Promise<Version[]> {
    const cached = ids.flatMap((id) => known.get(id) ?? []);
    const missing = ids.filter((id) => !known.has(id));
    if (missing.length === 0) return cached;
    const read = await selectVersions(this.#database, "AND id = ANY($2)", [this.#owner, missing]);
    for (const version of read) known.set(version.id, version);
    return [...cached, ...read];
  }
}

/** A version as a thread's value. `field` is the name that it was asked for by. */
export function copyOfVersion(kept: Version, field: string): LooseValue {
  const { name, version, keptAt, kind, role, bytes, hash, originalHash, typed } = kept;
  const source = {
    name,
    release: `version ${version}`,
    note: `In your library since ${keptAt.toISOString().slice(0, 10)}`,
  };
  const { toolset, tool, origin } = byUser("library", field, {
    arguments: { name, version, ...(typed.length > 0 && { typed }) },
    inputs: [],
    sources: [...kept.sources, source],
    doubts: kept.doubts,
  });
  const { notes, table, image } = kept;
  const facts = { role, title: `${name} version ${version}`, notes, origin, table, image };
  return { ...facts, key: `${toolset}/${tool}/${field}`, kind, tool, bytes, hash, originalHash };
}
