import { Problem } from "../base/problem.ts";
import { cleanJson } from "../base/text.ts";
import type { Database, Session } from "../postgres/database.ts";
import {
  emptyMapIntent,
  type MapDocument,
  type MapIntent,
  PLUMBLINE_EXTENSION_URI,
} from "../wire/map.ts";
import { lockThread } from "./value-rows.ts";

/** One thread's map. Each turn keeps the map as it ended. */
export class ThreadMap {
  readonly #database: Database;
  readonly #threadId: string;

  constructor(database: Database, threadId: string) {
    this.#database = database;
    this.#threadId = threadId;
  }

  read(turn?: number): Promise<MapDocument> {
    return this.#read(this.#database, turn);
  }

  /** Applies `edit` to the newest map. With `revision`, refuses if that is no longer the newest. */
  update(edit: (intent: MapIntent) => MapIntent, revision?: number): Promise<MapDocument> {
    return this.#database.transaction(async (transaction) => {
      const turn = await lockThread(transaction, this.#threadId);
      const current = await this.#read(transaction);
      if (revision !== undefined && revision !== current.revision) {
        const detail = `The map is at revision ${current.revision}, not ${revision}. Read it again, then reapply the change.`;
        throw new Problem("stale_revision", detail, { status: 409 });
      }
      const edited = edit(current.intent);
      const extensions = new Set([...edited.geoui_extensions, PLUMBLINE_EXTENSION_URI]);
      const intent = { ...edited, geoui_extensions: [...extensions] };
      await transaction.query(
        `INSERT INTO maps VALUES ($1, $2, $3, $4::text::json)
         ON CONFLICT (thread_id, turn) DO UPDATE SET revision = $3, intent = excluded.intent`,
        [this.#threadId, turn, current.revision + 1, cleanJson(intent)],
      );
      return { revision: current.revision + 1, intent };
    });
  }

  async #read(session: Session, turn?: number): Promise<MapDocument> {
    const [stored] = await session.query<MapDocument>(
      `SELECT revision, intent FROM maps WHERE thread_id = $1 AND turn <= coalesce($2, turn)
       ORDER BY turn DESC LIMIT 1`,
      [this.#threadId, turn ?? null],
    );
    return stored ?? { revision: 0, intent: emptyMapIntent() };
  }
}
