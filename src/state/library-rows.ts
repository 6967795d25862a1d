import type { Session } from "../postgres/database.ts";
import type { Reading } from "../wire/reading.ts";
import type { Source, Value } from "../wire/values.ts";

/** A value, without its place in a thread. */
export type LooseValue = Omit<Value, "name" | "seq" | "turn">;

/** The call that fetched a version, which Refresh makes again. */
export interface Link {
  url: string;
  tool: string;
  arguments: Record<string, unknown>;
  /** Which of the call's results was kept. */
  field: string;
  part?: string;
  /** How the user corrected its reading. */
  corrections?: Reading;
  /** The value that the call was given, such as an area. */
  input?: LooseValue & { name: string };
}

/** All that is kept of a value. It never changes. */
export interface Kept
  extends Pick<Value, "kind" | "role" | "bytes" | "originalHash" | "notes" | "table" | "image"> {
  hash: string;
  title: string;
  sources: Source[];
  doubts: string[];
  /** Columns that a model typed, which are no evidence for a figure. `*` is all of it. */
  typed: string[];
  link?: Link;
}

export interface Version extends Kept {
  /** Unlike the name and number, never used again. */
  id: string;
  name: string;
  version: number;
  keptAt: Date;
}

/** The id of the newest version under each name. */
export type Shelf = Record<string, string>;

/** For a statement on `threads`, so that knowing the owner's library costs no round trip. */
export const SHELF = `(SELECT coalesce(json_object_agg(name, id), '{}') FROM (
  SELECT DISTINCT ON (name) name, id FROM library l WHERE l.owner = threads.owner
  ORDER BY name, version DESC) newest)`;

/** The versions that a clause picks out of one user's library. `$1` is the owner. */
export async function selectVersions(
  session: Session,
  clause: string,
  parameters: [owner: string, ...rest: unknown[]],
): Promise<Version[]> {
  const rows = await session.query<Omit<Version, keyof Kept> & { facts: Kept }>(
    `SELECT id, name, version, created_at AS "keptAt", facts FROM library WHERE owner = $1 ${clause}`,
    parameters,
  );
  return rows.map(({ facts, ...columns }) => ({ ...facts, ...columns }));
}
