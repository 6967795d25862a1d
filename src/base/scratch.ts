import { mkdirSync } from "node:fs";
import { rm } from "node:fs/promises";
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
  let isOver = false;
  try {
    return await work(async (extension) => {
      // A call that was stopped can run on for a moment, and nobody would remove what it made.
      if (isOver) throw new Error("The work that this file is for has ended.");
      if (files === 0) mkdirSync(folder, { recursive: true });
      return join(folder, `${++files}.${extension}`);
    });
  } finally {
    isOver = true;
    // Nobody waits for this. A worker that is being stopped may still add a file, and upkeep
    // removes whatever is missed.
    if (files > 0) rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
  }
}
