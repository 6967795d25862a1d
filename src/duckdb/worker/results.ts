import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import type { DuckDBResult } from "@duckdb/node-api";
import { rowsOf } from "../rows.ts";
import { type Batch, TOO_LARGE } from "./protocol.ts";

/** The server holds a result several times over while it parses it and writes an answer. */
const MAX_RESULT_CHARACTERS = 128e6;
const BATCH_CHARACTERS = 2e6;
const BATCH_ROWS = 2048;
const UNSPOOLED_BYTES = 100_000;

/** Every row, as a JSON list. */
export async function wholeResult(result: DuckDBResult): Promise<string> {
  const rows: string[] = [];
  let characters = 0;
  for await (const batch of batchesOf(result)) {
    characters += batch.length;
    if (characters > MAX_RESULT_CHARACTERS) throw tooLarge(MAX_RESULT_CHARACTERS);
    rows.push(batch);
  }
  return `[${rows.join(",")}]`;
}

/** Past its first rows, a result goes through a file, so that neither side waits for the other. */
export async function spoolResult(
  result: DuckDBResult,
  { file, maxBytes }: { file: string; maxBytes: number },
  onBatch: (batch: Batch) => void,
): Promise<void> {
  let total = 0;
  for await (const rows of batchesOf(result)) {
    const text = `[${rows}]`;
    const bytes = Buffer.byteLength(text);
    total += bytes;
    if (total > maxBytes) throw tooLarge(maxBytes);
    if (total <= UNSPOOLED_BYTES) {
      onBatch({ text });
    } else {
      mkdirSync(dirname(file), { recursive: true });
      appendFileSync(file, text);
      onBatch({ bytes });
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
    }
  }
  if (batch.length > 0) yield batch.join(",");
}

function tooLarge(limit: number): Error {
  const message = `That is more than ${Math.round(limit / 1e6).toLocaleString("en-US")} MB of rows at once.`;
  return Object.assign(new Error(message), { code: TOO_LARGE });
}
