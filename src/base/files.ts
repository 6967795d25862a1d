// What touches only a file's entry is done in place: that is quicker than handing it to a thread.
import { mkdirSync, renameSync, utimesSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname } from "node:path";
import { newId } from "./ids.ts";

/** Makes `path` appear whole or not at all, so that a kill never leaves half a cached file. */
export async function writeAtomically<Result>(
  path: string,
  write: (partialPath: string) => Promise<Result>,
): Promise<Result> {
  mkdirSync(dirname(path), { recursive: true });
  const partialPath = `${path}.${newId()}.partial`;
  try {
    const result = await write(partialPath);
    renameSync(partialPath, path);
    return result;
  } catch (error) {
    await rm(partialPath, { force: true });
    throw error;
  }
}

/** Whether a cached file is there. Marks it as used, so that it is the last to be evicted. */
export function touch(path: string): boolean {
  const now = new Date();
  try {
    utimesSync(path, now, now);
    return true;
  } catch {
    return false;
  }
}
