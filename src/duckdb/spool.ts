import { EventEmitter, on } from "node:events";
import { type FileHandle, open, rm } from "node:fs/promises";
import { join } from "node:path";
import { newId } from "../base/ids.ts";
import type { Row } from "./rows.ts";

type Writer = (
  file: string,
  signal: AbortSignal,
  onSpooled: (bytes: number) => void,
) => Promise<void>;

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
  const writing = write(
    file,
    signal ? AbortSignal.any([signal, left.signal]) : left.signal,
    (bytes) => writer.emit("batch", bytes),
  );
  const ended = writing.catch(() => {}).then(() => writer.emit("end"));
  let spool: FileHandle | undefined;
  try {
    for await (const [bytes] of batches) {
      signal?.throwIfAborted();
      spool ??= await open(file);
      const { buffer } = await spool.read(Buffer.allocUnsafe(bytes), 0, bytes);
      yield JSON.parse(buffer.toString());
    }
    await writing;
  } finally {
    left.abort();
    await ended;
    await spool?.close();
    await rm(file, { force: true });
  }
}
