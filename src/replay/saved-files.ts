import { tidyFileName } from "../formats/reading/read.ts";
import type { Output } from "../wire/recipes.ts";
import type { Work } from "./work.ts";

/** Gives a local copy of the file at a path in a download, if there is one. A recipe names no paths. */
export type SavedFiles = (path: string) => Promise<string | undefined>;

export const RECIPE_PATH = "recipe.json";

export function uploadPath(sha256: string, fileName: unknown): string {
  const plain = tidyFileName(String(fileName)).replace(/^\.|[:*?"<>|]/g, "_");
  return `data/uploads/${sha256.slice(0, 12)}/${plain}`;
}

export function resultPath({ name, kind, image }: Pick<Output, "name" | "kind" | "image">): string {
  const ending = image?.mediaType.replace("image/", "") ?? (kind === "json" ? "json" : "parquet");
  return `data/results/${name}.${ending}`;
}

export function overturePath(key: string): string {
  return `data/overture/${key}.parquet`;
}

/** A thread's results and uploads, by their paths in a download. */
export function filesOf({ thread, values }: Work): Map<string, () => Promise<string>> {
  const files = new Map<string, () => Promise<string>>();
  for (const value of values.values()) {
    const { hash, originalHash, origin } = value;
    if (hash) files.set(resultPath(value), () => thread.values.file(value));
    if (origin.type === "upload" && originalHash) {
      const path = uploadPath(originalHash, origin.arguments.file);
      files.set(path, () => thread.values.originalFile(value));
    }
  }
  return files;
}
