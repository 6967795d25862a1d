import fs from "node:fs";
import { open, readdir } from "node:fs/promises";
import { join } from "node:path";
import { PGlite, type PGliteOptions } from "@electric-sql/pglite";
import { NodeFS } from "@electric-sql/pglite/nodefs";
import pLimit from "p-limit";

interface OpenFile {
  /** Node's descriptor. */
  nfd: number;
}

/** The part of Emscripten's module that passes file operations on to Node. */
interface NodeFiles {
  NODEFS: {
    stream_ops: { fsync?(file: OpenFile): number };
    tryFSOperation(operation: () => void): void;
  };
}

/** PGlite's own has no `fsync`, so Postgres's calls of it would do nothing. */
class DurableFiles extends NodeFS {
  override async init(...given: Parameters<NodeFS["init"]>): ReturnType<NodeFS["init"]> {
    const started = await super.init(...given);
    started.emscriptenOpts.preRun?.push((module) => {
      const { NODEFS } = module as unknown as NodeFiles;
      NODEFS.stream_ops.fsync = ({ nfd }) => {
        if (canSync(fs.fstatSync(nfd))) NODEFS.tryFSOperation(() => fs.fsyncSync(nfd));
        return 0;
      };
    });
    return started;
  }
}

/** Windows refuses to sync a folder. */
const canSync = (entry: fs.Stats) => entry.isFile() || process.platform !== "win32";

/** Makes a commit wait for the disk, so that a power cut takes back nothing that was acknowledged. */
export function durableOptions(folder: string): PGliteOptions {
  return {
    fs: new DurableFiles(folder),
    // -F turns syncing off, and the default method, fdatasync, is a stub in WebAssembly.
    startParams: PGlite.defaultStartParams.flatMap((flag) =>
      flag === "-F" ? ["-c", "wal_sync_method=fsync"] : flag,
    ),
  };
}

/** For a new database, whose first files Postgres takes to be on the disk already. */
export async function syncFolder(folder: string): Promise<void> {
  const names = await readdir(folder, { recursive: true });
  await pLimit(16).map([".", ...names], async (name) => {
    const path = join(folder, name);
    const entry = fs.statSync(path);
    if (!canSync(entry)) return;
    const handle = await open(path, entry.isFile() ? "r+" : "r");
    await handle.sync().finally(() => handle.close());
  });
}
