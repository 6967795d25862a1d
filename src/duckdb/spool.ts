import { EventEmitter, on } from "node:events";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { newId } from "../base/ids.ts";
import type { Row } from "./rows.ts";
import type { Batch } from "./worker/protocol.ts";

type Writer = (
  folder: string,
  signal: AbortSignal,
  onBatch: (batch: Batch) => void,
) => Promise<void>;

/** Reads batches of rows while a worker is writing them. Leaving early stops it. */
export async function* readSpool(
  cacheDir: string,
  signal: AbortSignal | undefined,
  write: Writer,
): AsyncGenerator<Row[]> {
  const folder = join(cacheDir, "scratch", newId());
  const left = new AbortController();
  const writer = new EventEmitter();
  const batches = on(writer, "batch", { close: ["end"] });
  const leave = () => left.abort(signal?.reason);
  signal?.throwIfAborted();
  signal?.addEventListener("abort", leave);
  const writing = write(folder, left.signal, (batch) => writer.emit("batch", batch));
  const ended = writing.catch(() => {}).then(() => writer.emit("end"));
  let mayHaveFiles = true;
  try {
    let hadFiles = false;
    for await (const [batch] of batches as AsyncIterable<[Batch]>) {
      signal?.throwIfAborted();
      if ("text" in batch) {
        yield JSON.parse(batch.text);
      } else {
        hadFiles = true;
        const text = await readFile(batch.file, "utf8");
        await rm(batch.file);
        yield JSON.parse(text);
      }
    }
    await writing;
    mayHaveFiles = hadFiles;
  } finally {
    signal?.removeEventListener("abort", leave);
    left.abort();
    await ended;
    if (mayHaveFiles) await rm(folder, { recursive: true, force: true });
  }
}
