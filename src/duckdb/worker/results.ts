import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import type { DuckDBResult } from "@duckdb/node-api";
import { rowsOf } from "../rows.ts";
import { type Batch, TOO_LARGE } from "./protocol.ts";

/** The server holds a result several times over while it parses it and writes an answer. */
const MAX_RESULT_CHARACTERS = 128e6;
const BATCH_CHARACTERS = 2e6;
const BATCH_ROWS = 2048;
const UNSPOOLED_CHARACTERS = 100_000;
const MAX_UNREAD_CHARACTERS = 256e6;

/** Every row, as a JSON list. */
export async function wholeResult(result: DuckDBResult): Promise<string> {
  const rows: string[] = [];
  let characters = 0;
  for await (const batch of batchesOf(result)) {
    characters += batch.length;
    if (characters > MAX_RESULT_CHARACTERS) throw tooLarge();
    rows.push(batch);
  }
  return `[${rows.join(",")}]`;
}

/**
 * Past its first rows, a result goes through files in `folder`, which the server removes as it reads
 * them. So only a reader that is very far behind keeps the worker waiting.
 */
export async function spoolResult(
  result: DuckDBResult,
  folder: string,
  onBatch: (batch: Batch) => void,
  signal: AbortSignal,
): Promise<void> {
  const unread = new Map<string, number>();
  let [written, read] = [0, 0];
  for await (const rows of batchesOf(result)) {
    signal.throwIfAborted();
    const text = `[${rows}]`;
    written += text.length;
    if (written <= UNSPOOLED_CHARACTERS) {
      onBatch({ text });
      continue;
    }
    const file = join(folder, String(written));
    mkdirSync(folder, { recursive: true });
    writeFileSync(file, text);
    unread.set(file, written);
    onBatch({ file });
    for (const [oldest, end] of unread) {
      if (written - read <= MAX_UNREAD_CHARACTERS) break;
      while (existsSync(oldest)) await sleep(50, undefined, { signal });
      unread.delete(oldest);
      read = end;
    }
  }
}

/** Rows as JSON with commas between, in pieces of bounded size however large their shapes. */
async function* batchesOf(result: DuckDBResult): AsyncGenerator<string> {
  let batch: string[] = [];
  let characters = 0;
  for await (const chunk of rowsOf(result)) {
    for (const row of chunk) {
      const text = JSON.stringify(row);
      characters += text.length;
      if (batch.push(text) < BATCH_ROWS && characters < BATCH_CHARACTERS) continue;
      yield batch.join(",");
      [batch, characters] = [[], 0];
      // One chunk of large shapes can take minutes, and the worker must go on watching itself.
      await setImmediate();
    }
  }
  if (batch.length > 0) yield batch.join(",");
}

function tooLarge(): Error {
  const message = `That is more than ${MAX_RESULT_CHARACTERS / 1e6} MB of rows at once.`;
  return Object.assign(new Error(message), { code: TOO_LARGE });
}
