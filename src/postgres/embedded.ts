import { randomInt } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { createWorkerPool } from "../base/workers.ts";
import { type Database, explainFailure, inTransaction, type Transaction } from "./database.ts";
import type { Outcome } from "./embedded-worker.ts";
import { lockFolder } from "./folder-lock.ts";

/** PGlite in a worker, since it blocks whichever thread it runs on. */
export async function openEmbedded(dataDir: string): Promise<Database> {
  const unlock = await lockFolder(dataDir);
  const worker = createWorkerPool<typeof import("./embedded-worker.ts")>(
    new URL("./embedded-worker.ts", import.meta.url),
    { minThreads: 1, maxThreads: 1, atomics: "disabled" },
  );
  const folder = join(dataDir, "postgres");
  try {
    if (!existsSync(folder)) await worker.run("create", folder);
    await worker.run("open", folder);
  } catch (error) {
    await worker.close();
    unlock();
    throw error;
  }

  const connection: Transaction = {
    query: async <Row>(sql: string, parameters?: unknown[]) =>
      rowsOf(await worker.run("query", { sql, parameters })) as Row[],
    script: async (sql) => void rowsOf(await worker.run("script", sql)),
  };
  const inTurn = pLimit(1);
  const listeners: ((notice: string) => void)[] = [];

  return {
    kind: "embedded",
    processKey: randomInt(2 ** 47),
    query: (sql, parameters) => inTurn(() => connection.query(sql, parameters)),
    transaction: (work) => inTurn(() => inTransaction(connection, work)),
    async notify(notice) {
      for (const listener of listeners) listener(notice);
    },
    listen: (listener) => void listeners.push(listener),
    async close() {
      await inTurn(() => worker.run("close", null));
      await worker.close();
      unlock();
    },
  };
}

function rowsOf(outcome: Outcome): unknown[] {
  if ("rows" in outcome) return outcome.rows;
  throw explainFailure(Object.assign(new Error(outcome.message), { code: outcome.code }));
}
