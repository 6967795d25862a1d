import { isOutside } from "../tools/outside.ts";
import type { ToolEntry } from "../tools/toolbox.ts";
import type { RecipeStep } from "../wire/recipes.ts";
import type { Value } from "../wire/values.ts";
import { checkAllowed, type Leave } from "./allowed.ts";
import { call } from "./call.ts";
import { take, upload } from "./inputs.ts";
import { give, type Outcome, originOf, type RemakeJob, restore, select } from "./remake.ts";
import type { Retelling } from "./retell.ts";
import type { GivenSecrets, RecipeSecrets } from "./secrets.ts";

export interface Replay extends RemakeJob, Leave {
  secrets?: GivenSecrets;
}

/** What has been made so far, by short name, and whether it is as it was. */
export type Made = Map<string, { value: Value; isSame: boolean }>;

export interface Progress {
  made: Made;
  secrets: RecipeSecrets;
  retelling?: Retelling;
}

/** Makes a step's outputs again, in whichever way it can be. */
export async function runStep(step: RecipeStep, progress: Progress, job: Replay): Promise<Outcome> {
  const { made, secrets, retelling } = progress;
  const inputs = Object.keys(step.inputs);
  const missing = inputs.find((name) => !made.has(name));
  if (missing) return { status: "skipped", reason: `It needs ${missing}, which was not made.` };

  const [output] = step.outputs;
  const origin = output && originOf(output);
  // A saved result says nothing about other inputs.
  const isAsBefore =
    inputs.every((name) => made.get(name)?.isSame) && !job.swaps?.has(output?.name ?? "");
  const restored = async () => {
    const isDone = isAsBefore && (await restore(step, job));
    if (isDone && origin === "call") retelling?.restored(step.outputs.map(({ name }) => name));
    return isDone;
  };
  const entry = origin === "library" ? undefined : job.toolbox.find(step.tool);
  const refusal = entry && reasonToSkip(entry, job.allowed);
  if (refusal) {
    const reason = (await restored()) ? `${refusal} Its saved result stands in.` : refusal;
    return { status: "skipped", reason };
  }
  if (step.saved === "result" && (await restored())) {
    return {
      status: "restored",
      reason: "Its data is from outside, so its saved result stands in.",
    };
  }

  if (output && step.given !== undefined) return give(step, output, job);
  if (output && origin === "upload") return upload(step, output, job);
  if (output && origin === "library") return take(step, output, job);
  const canSelect = !step.arguments.picked || (output && output.name in job.recipe.rowMarks);
  if (output && origin === "selection" && canSelect) return select(step, output, job);
  if (entry) {
    checkAllowed(step, entry, job, secrets.missingFrom(job.secrets));
    return call(step, secrets.fill(step, job.secrets), entry, progress, job);
  }
  if (await restored()) {
    return { status: "restored", reason: "It cannot be run here, so its saved result stands in." };
  }
  if (origin !== "selection") throw job.toolbox.unknown(step.tool);
  const reason =
    "Too many rows were picked by hand to find again. Only a download, on the same data, has them.";
  return { status: "failed", reason };
}

/** Whether a step brings a table in, whose columns may have changed. */
export function isInput({ tool, outputs: [output] }: RecipeStep, { toolbox }: RemakeJob): boolean {
  const origin = output && originOf(output);
  return (
    origin === "upload" || origin === "library" || Boolean(toolbox.find(tool)?.tool.bringsFiles)
  );
}

function reasonToSkip({ toolset, tool }: ToolEntry, allowed: readonly string[] = []) {
  if (tool.usesModel) return "It needs a model.";
  if (!isOutside(toolset) || allowed.includes(tool.name)) return undefined;
  return `It calls the outside server ${toolset.name}, which may charge or change something.`;
}
