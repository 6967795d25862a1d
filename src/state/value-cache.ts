import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";

/** The cache's folders for a value's content and for what is made from it. A file's name starts with the content's hash. */
const FOLDERS = ["values", "tiles"];
const HASH_LENGTH = 64;

export interface CachedFile {
  hash: string;
  path: string;
}

export async function listCached(cacheDir: string): Promise<CachedFile[]> {
  const lists = FOLDERS.map(async (folder) => {
    const names = await readdir(join(cacheDir, folder)).catch(() => []);
    return names.map((name) => ({
      hash: name.slice(0, HASH_LENGTH),
      path: join(cacheDir, folder, name),
    }));
  });
  return (await Promise.all(lists)).flat();
}

export async function removeCached(files: CachedFile[]): Promise<void> {
  await Promise.all(files.map(({ path }) => rm(path, { force: true, recursive: true })));
}
