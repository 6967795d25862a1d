import { statSync } from "node:fs";
import { Problem } from "../base/problem.ts";
import type { Config } from "../config/index.ts";
import type { Database } from "../postgres/database.ts";

/** Adding up a user's values takes a scan, so a small write trusts a recent total. */
const TRUSTED_MS = 10_000;

const recentTotals = new WeakMap<Database, Map<string, { bytes: number; at: number }>>();

/** Refuses files that would take their owner past MAX_STORED_MB. */
export async function checkQuota(
  { config, database }: { config: Config; database: Database },
  owner: string,
  files: string[],
): Promise<void> {
  const adding = files.reduce((sum, file) => sum + statSync(file).size, 0);
  const limit = config.MAX_STORED_MB * 1e6;
  const totals = recentTotals.get(database) ?? new Map();
  recentTotals.set(database, totals);

  let total = totals.get(owner);
  if (!total || Date.now() - total.at > TRUSTED_MS || total.bytes + adding > limit) {
    const [stored] = await database.query<{ bytes: number }>(
      `SELECT coalesce(sum(bytes), 0)::bigint + (
         SELECT coalesce(sum(octet_length(snapshot)), 0)
         FROM shares s JOIN threads t ON t.id = s.thread_id WHERE t.owner = $1) AS bytes
       FROM blobs WHERE hash IN (
         SELECT unnest(ARRAY[v.hash, v.original_hash])
         FROM thread_values v JOIN threads t ON t.id = v.thread_id WHERE t.owner = $1
         UNION ALL
         SELECT unnest(ARRAY[hash, original_hash, input_hash]) FROM library WHERE owner = $1)`,
      [owner],
    );
    total = { bytes: stored?.bytes ?? 0, at: Date.now() };
    totals.set(owner, total);
  }
  if (total.bytes + adding > limit) {
    throw new Problem(
      "storage_full",
      `Storing this would pass your ${config.MAX_STORED_MB} MB (MAX_STORED_MB). Delete a thread that you no longer need, or something in your library.`,
      { status: 413 },
    );
  }
  total.bytes += adding;
}
