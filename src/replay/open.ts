import { copyFile, readFile, realpath, stat } from "node:fs/promises";
import { dirname, join, sep } from "node:path";
import { isRecord, nestsDeeperThan, parseJson } from "../base/json.ts";
import { describeIssues, messageOf, Problem } from "../base/problem.ts";
import { unzip } from "../formats/archive.ts";
import type { ImportJob } from "../formats/reading/job.ts";
import { RECIPE_FORMAT, RECIPE_VERSION, type Recipe, recipeSchema } from "../wire/recipes.ts";
import { RECIPE_PATH, type SavedFiles } from "./saved-files.ts";

const MAX_RECIPE_BYTES = 64e6;
const MAX_NESTING = 80;

export interface OpenRecipe {
  recipe: Recipe;
  files: SavedFiles;
}

/** A recipe file, a download, or the folder that a download was unpacked into. */
export async function openRecipe(path: string, job: ImportJob): Promise<OpenRecipe> {
  const found = await stat(path).catch(() => undefined);
  if (!found) throw new Problem("not_found", `There is no file ${path}.`);
  const isFolder = found.isDirectory();
  const isArchive = !isFolder && /\.zip$/i.test(path);
  const files = isArchive
    ? await inArchive(path, job)
    : await inFolder(isFolder ? path : dirname(path), job);
  const file = isFolder || isArchive ? await files(RECIPE_PATH) : path;
  if (!file) throw invalid(`${path} holds no ${RECIPE_PATH}.`);
  if ((await stat(file)).size > MAX_RECIPE_BYTES) {
    throw invalid(`A recipe is ${MAX_RECIPE_BYTES / 1e6} MB at most.`);
  }
  return { recipe: parseRecipe(new TextDecoder().decode(await readFile(file))), files };
}

function parseRecipe(text: string): Recipe {
  const given = parseJson(text);
  if (!isRecord(given) || given.format !== RECIPE_FORMAT || nestsDeeperThan(given, MAX_NESTING)) {
    throw invalid("This is not a Plumbline recipe. Get one from GET /threads/{id}/recipe.");
  }
  if (typeof given.version === "number" && given.version > RECIPE_VERSION) {
    throw invalid(
      `This recipe is of version ${given.version}, and this Plumbline reads up to ${RECIPE_VERSION}. Upgrade Plumbline.`,
    );
  }
  const { data, error } = recipeSchema.safeParse(given);
  if (error) throw invalid(`The recipe is damaged. ${describeIssues(error)}.`);
  return data;
}

function invalid(detail: string): Problem {
  return new Problem("invalid_recipe", detail);
}

async function inArchive(path: string, job: ImportJob): Promise<SavedFiles> {
  const { members } = await unzip(path, /(^|\/)(recipe\.json$|data\/)/, job).catch((error) => {
    throw error instanceof Problem
      ? error
      : invalid(`${path} cannot be unpacked. ${messageOf(error)}`);
  });
  // Zipping an unpacked download again puts its folder's name in front.
  const recipes = [...members.keys()].filter((name) => name.endsWith(RECIPE_PATH));
  const [outermost = ""] = recipes.sort((a, b) => a.length - b.length);
  const prefix = outermost.slice(0, -RECIPE_PATH.length);
  return async (wanted) => members.get(prefix + wanted);
}

/** A link that leads out of the folder is not followed. */
async function inFolder(folder: string, { scratch }: ImportJob): Promise<SavedFiles> {
  const root = join(await realpath(folder), sep);
  return async (wanted) => {
    const real = await realpath(join(root, wanted)).catch(() => undefined);
    if (!real?.startsWith(root) || !(await stat(real)).isFile()) return undefined;
    // DuckDB would read a `*` in the folder's name as a pattern.
    const copy = await scratch("bin");
    await copyFile(real, copy);
    return copy;
  };
}
