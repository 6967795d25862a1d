import { stat } from "node:fs/promises";
import { dequal } from "dequal/lite";
import { newId } from "../base/ids.ts";
import { Problem } from "../base/problem.ts";
import type { Job } from "../duckdb/parquet.ts";
import { replay } from "../replay/replay.ts";
import { overturePath, type SavedFiles } from "../replay/saved-files.ts";
import { type Reader, withOvertureThrough } from "../replay/saved-overture.ts";
import type { RecipeServices } from "../replay/work.ts";
import { BUILT_IN } from "../sources/gazetteer/catalog.ts";
import { createOverture } from "../sources/overture/index.ts";
import type { Recipe, RecipeStep, SavedOverture } from "../wire/recipes.ts";
import type { Source } from "../wire/values.ts";

const MAX_READ_BYTES = 100e6;
const BUILT_IN_SOURCES = new Set(Object.values(BUILT_IN).map(({ source }) => source.name));

const isOverture = ({ name }: Source) => name.startsWith("Overture ");

/**
 * Makes a recipe independent of outside data. Steps that read Overture are run once more while
 * their reads are kept. If that gives the same result, the rows go with the recipe; if not, as for
 * any other outside data, the step's result stands in for it.
 */
export async function saveOutsideData(
  services: RecipeServices,
  { recipe, files, owner }: { recipe: Recipe; files: SavedFiles; owner: string },
  job: Required<Job>,
): Promise<{ recipe: Recipe; rows: Map<string, string> }> {
  const sourcesByName = new Map(
    recipe.steps.flatMap(({ outputs, sources }) => outputs.map(({ name }) => [name, sources])),
  );
  const planned = recipe.steps.map((step): RecipeStep => {
    const inherited = Object.keys(step.inputs).flatMap((name) => sourcesByName.get(name) ?? []);
    return { ...step, saved: whatToSave(step, inherited, services) };
  });
  const last = planned.findLastIndex(({ saved }) => saved === "rows");
  if (last < 0) return { recipe: { ...recipe, steps: planned }, rows: new Map() };

  // Only those steps are run. The results that they start from are at hand.
  const rehearsed = planned
    .slice(0, last + 1)
    .map((step): RecipeStep => ({ ...step, saved: step.saved ?? "result" }));
  const { config, threads } = services;
  const live = createOverture({
    ...services,
    config: { ...config, OVERTURE_RELEASE: releaseOf(rehearsed, services) },
  });
  const { isLocal } = live;
  const { read, reads, rows } = recorder();
  const thread = await threads.openOrCreate(owner, newId(), { hidden: true });
  try {
    const report = await withOvertureThrough(services, { live, isLocal, read }, job, (toolbox) =>
      replay({
        ...job,
        services,
        toolbox,
        thread,
        files,
        recipe: { ...recipe, steps: rehearsed, answers: [] },
      }),
    );
    const steps = planned.map(
      (step, index): RecipeStep =>
        step.saved === "rows" && report.steps[index]?.status !== "same"
          ? { ...step, saved: "result" }
          : step,
    );
    if (!steps.some(({ saved }) => saved === "rows"))
      return { recipe: { ...recipe, steps }, rows: new Map() };
    return { recipe: { ...recipe, steps, overture: { isLocal, reads } }, rows };
  } finally {
    await Promise.all([threads.delete(thread), live.close()]);
  }
}

function whatToSave(
  step: RecipeStep,
  inherited: Source[],
  { profiles }: RecipeServices,
): RecipeStep["saved"] {
  const entry = profiles.everything.find(step.tool);
  if (!entry || step.outputs.length === 0) return undefined;
  // A second read of a database has the name of the first, and another time.
  const own = step.sources.filter((source) => !inherited.some((other) => dequal(other, source)));
  if (own.some((source) => !isOverture(source) && !BUILT_IN_SOURCES.has(source.name)))
    return "result";
  if (entry.tool.readsOverture?.(step.arguments)) return "rows";
  return entry.tool.openWorld ? "result" : undefined;
}

/** The release that the work was done on, which may no longer be the newest. */
function releaseOf(steps: RecipeStep[], { config }: RecipeServices): string | undefined {
  const isOwnFile = ({ name }: Source) =>
    (config.OVERTURE_PLACES && name.startsWith("Overture places")) ||
    (config.OVERTURE_ROADS && name.startsWith("Overture roads"));
  const sources = steps.flatMap((step) => step.sources);
  return (
    sources.findLast((source) => isOverture(source) && !isOwnFile(source))?.release ??
    config.OVERTURE_RELEASE
  );
}

function recorder(): { read: Reader; reads: SavedOverture["reads"]; rows: Map<string, string> } {
  const reads: SavedOverture["reads"] = {};
  const rows = new Map<string, string>();
  const read: Reader = async (key, fetch) => {
    const { file, source, extent } = await fetch().catch((error) => {
      // A tool may go on without one read, and must then do so in a replay too.
      if (error instanceof Problem) reads[key] = { error: error.kind, detail: error.message };
      throw error;
    });
    if ((await stat(file)).size > MAX_READ_BYTES) throw new Error("Too many rows to hand out.");
    reads[key] = { source, extent };
    rows.set(overturePath(key), file);
    return { file, source, extent };
  };
  return { read, reads, rows };
}
