import { newId } from "../base/ids.ts";
import { Problem } from "../base/problem.ts";
import { cut } from "../base/text.ts";
import type { Job } from "../duckdb/parquet.ts";
import { namesEarlierEdition } from "../sources/gazetteer/catalog.ts";
import type { Thread } from "../state/threads.ts";
import type { Recipe, RecipeStep } from "../wire/recipes.ts";
import type { ReplayReport } from "../wire/replays.ts";
import { checkMapping, namesOf } from "./columns/mapping.ts";
import type { OpenRecipe } from "./open.ts";
import { originOf, type Swap } from "./remake.ts";
import { replay } from "./replay.ts";
import { filesOf } from "./saved-files.ts";
import { fromSaved, type Interception, withOvertureThrough } from "./saved-overture.ts";
import type { Replay } from "./step.ts";
import type { RecipeServices, Work } from "./work.ts";
import { writeRecipe } from "./write.ts";

export interface ReplayOptions
  extends Pick<Replay, "allowed" | "isOwn" | "secrets" | "headers" | "mapping" | "library"> {
  /** Reads today's outside data, even where a download holds what was read before. */
  newer?: boolean;
  /** What to read in an input's place, by its short name, its file's name or its name in the library. */
  swaps?: Map<string, Swap>;
}

/** Replays a recipe into an empty thread. */
export function replayInto(
  services: RecipeServices,
  thread: Thread,
  { recipe: given, files }: OpenRecipe,
  { newer, swaps = new Map(), ...options }: ReplayOptions,
  job: Required<Job>,
): Promise<ReplayReport> {
  const steps = given.steps.map((step) => ({
    ...step,
    saved: newer ? undefined : savedOf(step, given, services),
  }));
  const recipe = { ...given, steps };
  checkMapping(options.mapping ?? {}, recipe);
  const replaying = {
    ...job,
    ...options,
    services,
    thread,
    recipe,
    files,
    swaps: byShortName(swaps, recipe),
  };
  const sources = steps.flatMap((step) => step.sources);
  if (newer || !(recipe.overture || namesEarlierEdition(sources)))
    return replay({ ...replaying, toolbox: services.profiles.everything });
  const interception: Interception = {
    live: services.overture,
    isLocal: recipe.overture?.isLocal ?? services.overture.isLocal,
    read: recipe.overture ? fromSaved(recipe.overture, files) : (_key, fetch) => fetch(),
  };
  const asItWas = { ...services, gazetteer: services.gazetteer.asOf(sources) };
  return withOvertureThrough(asItWas, interception, job, (toolbox) =>
    replay({ ...replaying, toolbox }),
  );
}

/**
 * A download of version 1 knows its reads of Overture by boxes that were measured on a sphere, and
 * today's tools ask for others. Its results, and the areas that they rest on, stand in for them.
 */
function savedOf(
  step: RecipeStep,
  { version, overture }: Recipe,
  { profiles }: RecipeServices,
): RecipeStep["saved"] {
  const hasRows = Object.values(overture?.reads ?? {}).some((read) => "source" in read);
  if (version > 1 || !hasRows) return step.saved;
  const roles = Object.values(profiles.everything.find(step.tool)?.tool.roles ?? {});
  return step.saved === "rows" || roles.includes("area") ? "result" : step.saved;
}

/** A file's name stands for each of its sheets. */
function byShortName(swaps: Map<string, Swap>, { steps }: Recipe): Map<string, Swap> {
  const uploads = steps.flatMap((step) =>
    step.outputs
      .filter((output) => ["upload", "library"].includes(originOf(output)))
      .map((output) => ({ name: output.name, names: namesOf(step, output) })),
  );
  const entries = [...swaps].flatMap(([wanted, swap]) => {
    const meant = uploads.filter(({ names }) => names.includes(wanted));
    const each = meant.length > 1 && "path" in swap ? { ...swap, part: undefined } : swap;
    if (meant.length > 0) return meant.map(({ name }) => [name, each] as const);
    const known = uploads.map(({ name }) => name).join(", ") || "none";
    const detail = `There is no upload ${JSON.stringify(cut(wanted, 80))} to swap. Uploads: ${known}.`;
    throw new Problem("unknown_input", detail);
  });
  return new Map(entries);
}

/** Runs a thread's work on today's data. New results that differ are kept, in a thread of their own. */
export async function runAgain(
  services: RecipeServices,
  work: Work,
  options: ReplayOptions,
  job: Required<Job>,
): Promise<ReplayReport> {
  const { threads } = services;
  const { owner, title, agent } = work.thread;
  const stored = filesOf(work);
  const opened = {
    recipe: await writeRecipe(services, work, job),
    files: async (path: string) => stored.get(path)?.(),
  };
  const thread = await threads.openOrCreate(owner, newId());
  let isKept = false;
  try {
    const stem = cut(title.replace(/ ?\(run again\)$/, ""), 68);
    const titled = await threads.update(thread, { title: `${stem} (run again)`.trim(), agent });
    const own = { ...options, isOwn: true, library: threads.libraryOf(owner) };
    const report = await replayInto(services, titled, opened, own, job);
    isKept =
      report.questions.length === 0 && report.steps.some(({ status }) => status === "changed");
    return isKept ? { ...report, threadId: thread.name } : report;
  } finally {
    if (!isKept) await threads.delete(thread);
  }
}
