import { mkdir, rename, rm, utimes } from "node:fs/promises";
import { dirname } from "node:path";
import { newId } from "./ids.ts";

/** Makes `path` appear whole or not at all, so that a kill never leaves half a cached file. */
export async function writeAtomically<Result>(
  path: string,
  write: (partialPath: string) => Promise<Result>,
): Promise<Result> {
  await mkdir(dirname(path), { recursive: true });
  const partialPath = `${path}.${newId()}.partial`;
  try {
    const result = await write(partialPath);
    await rename(partialPath, path);
    return result;
  } catch (error) {
    await rm(partialPath, { force: true });
    throw error;
  }
}

/** Whether a cached file is there. Marks it as used, so that it is the last to be evicted. */
export function touch(path: string): Promise<boolean> {
  const now = new Date();
  return utimes(path, now, now).then(
    () => true,
    () => false,
  );
}
