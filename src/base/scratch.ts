import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { newId } from "./ids.ts";

/** Gives a new path with that ending, in a folder that is removed afterwards. */
export type Scratch = (extension: string) => Promise<string>;

export async function withScratch<Result>(
  cacheDir: string,
  work: (scratch: Scratch) => Promise<Result>,
): Promise<Result> {
  const folder = join(cacheDir, "scratch", newId());
  let files = 0;
  try {
    return await work(async (extension) => {
      const name = `${++files}.${extension}`;
      await mkdir(folder, { recursive: true });
      return join(folder, name);
    });
  } finally {
    if (files) await rm(folder, { recursive: true, force: true });
  }
}
