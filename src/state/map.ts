import { Problem } from "../base/problem.ts";
import { cleanJson } from "../base/text.ts";
import type { Database } from "../postgres/database.ts";
import {
  emptyMapIntent,
  type MapDocument,
  type MapIntent,
  PLUMBLINE_EXTENSION_URI,
} from "../wire/map.ts";
import { threadDeleted } from "./value-rows.ts";

const WRITE_IF_UNCHANGED = `WITH thread AS (
    UPDATE threads SET updated_at = now() WHERE id = $1 RETURNING ended_turns + 1 AS turn
  ), written AS (
    INSERT INTO maps (thread_id, turn, revision, intent)
    SELECT $1, turn, $2 + 1, $3::text::json FROM thread
    WHERE $2 = (SELECT coalesce(max(revision), 0) FROM maps WHERE thread_id = $1)
    ON CONFLICT (thread_id, turn) DO UPDATE SET revision = $2 + 1, intent = excluded.intent
    WHERE maps.revision = $2 RETURNING turn
  )
  SELECT EXISTS (SELECT FROM written) AS written FROM thread`;

const unwritten = (): MapDocument => ({ revision: 0, intent: emptyMapIntent() });

/** One thread's map. Each turn keeps the map as it ended. */
export class ThreadMap {
  readonly #database: Database;
  readonly #threadId: string;
  #seen: MapDocument | undefined;

  constructor(database: Database, threadId: string, isNew = false) {
    this.#database = database;
    this.#threadId = threadId;
    this.#seen = isNew ? unwritten() : undefined;
  }

  async read(turn?: number): Promise<MapDocument> {
    const [stored] = await this.#database.query<MapDocument>(
      `SELECT revision, intent FROM maps WHERE thread_id = $1 AND turn <= coalesce($2, turn)
       ORDER BY turn DESC LIMIT 1`,
      [this.#threadId, turn ?? null],
    );
    const map = stored ?? unwritten();
    if (turn === undefined) this.#seen = map;
    return map;
  }

  /** As this run or request last read or left it. The user may have moved it since. */
  async lastSeen(): Promise<MapDocument> {
    return this.#seen ?? this.read();
  }

  /**
   * Applies `edit` to the newest map, again if another writer gets in first. With `revision`,
   * refuses if that is no longer the newest.
   */
  async update(edit: (intent: MapIntent) => MapIntent, revision?: number): Promise<MapDocument> {
    let current = await (revision === undefined ? this.lastSeen() : this.read());
    for (; revision === undefined || revision === current.revision; current = await this.read()) {
      const edited = edit(structuredClone(current.intent));
      const extensions = new Set([...edited.geoui_extensions, PLUMBLINE_EXTENSION_URI]);
      const json = cleanJson({ ...edited, geoui_extensions: [...extensions] });
      const [outcome] = await this.#database.query<{ written: boolean }>(WRITE_IF_UNCHANGED, [
        this.#threadId,
        current.revision,
        json,
      ]);
      if (!outcome) throw threadDeleted();
      if (!outcome.written) continue;
      this.#seen = { revision: current.revision + 1, intent: JSON.parse(json) };
      return this.#seen;
    }
    const detail = `The map is at revision ${current.revision}, not ${revision}. Read it again, then reapply the change.`;
    throw new Problem("stale_revision", detail, { status: 409 });
  }
}
