import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { writeAtomically } from "../base/files.ts";
import type { Config } from "../config/index.ts";

const addressSchema = z.object({ url: z.string(), pid: z.number() });

const fileOf = ({ DATA_DIR }: Config) => join(DATA_DIR, "server.json");

/** "Every address" is somewhere to listen. Many browsers refuse to go there. */
export function reachable(url: string): string {
  return url.replace("//0.0.0.0", "//127.0.0.1").replace("//[::]", "//[::1]");
}

/** Tells other commands where to find the process that has the data folder open. */
export function leaveAddress(config: Config, url: string): Promise<void> {
  const text = JSON.stringify({ url: reachable(url), pid: process.pid });
  return writeAtomically(fileOf(config), (path) => writeFile(path, text));
}

/** The address that was left, if its process still lives and answers. */
export async function findAddress(config: Config): Promise<string | undefined> {
  try {
    const { url, pid } = addressSchema.parse(JSON.parse(await readFile(fileOf(config), "utf8")));
    // Signal 0 only asks whether the process exists.
    process.kill(pid, 0);
    await fetch(`${url}/mcp/health`, { signal: AbortSignal.timeout(30_000) });
    return url;
  } catch {
    return undefined;
  }
}
