import { EventEmitter, on } from "node:events";
import { type FileHandle, open, rm } from "node:fs/promises";
import { join } from "node:path";
import { newId } from "../base/ids.ts";
import type { Row } from "./rows.ts";
import type { Batch } from "./worker/protocol.ts";

type Writer = (file: string, signal: AbortSignal, onBatch: (batch: Batch) => void) => Promise<void>;

/** Reads batches of rows from a file while a worker is writing them. Leaving early stops it. */
export async function* readSpool(
  cacheDir: string,
  signal: AbortSignal | undefined,
  write: Writer,
): AsyncGenerator<Row[]> {
  const file = join(cacheDir, "scratch", newId());
  const left = new AbortController();
  const writer = new EventEmitter();
  const batches = on(writer, "batch", { close: ["end"] });
  const leave = () => left.abort(signal?.reason);
  signal?.throwIfAborted();
  signal?.addEventListener("abort", leave);
  const writing = write(file, left.signal, (batch) => writer.emit("batch", batch));
  const ended = writing.catch(() => {}).then(() => writer.emit("end"));
  let spool: FileHandle | undefined;
  try {
    for await (const [batch] of batches as AsyncIterable<[Batch]>) {
      signal?.throwIfAborted();
      if ("text" in batch) {
        yield JSON.parse(batch.text);
      } else {
        spool ??= await open(file);
        const { buffer } = await spool.read(Buffer.allocUnsafe(batch.bytes), 0, batch.bytes);
        yield JSON.parse(buffer.toString());
      }
    }
    await writing;
  } finally {
    signal?.removeEventListener("abort", leave);
    left.abort();
    await ended;
    await spool?.close();
    await rm(file, { force: true });
  }
}
