import { newCallId } from "../base/ids.ts";
import { Problem } from "../base/problem.ts";
import { Draft } from "../state/drafts.ts";
import { invoke } from "../tools/invoke.ts";
import type { Tool } from "../tools/tool.ts";
import type { ToolEntry } from "../tools/toolbox.ts";
import { readingSchema } from "../wire/reading.ts";
import type { Output, RecipeStep } from "../wire/recipes.ts";
import type { Value } from "../wire/values.ts";
import { compareColumns } from "./columns/compare.ts";
import { type Fitted, fitColumns } from "./columns/fit.ts";
import { carryReading, lostCorrections, mappingFor } from "./columns/mapping.ts";
import { ColumnsChanged } from "./columns/question.ts";
import type { Outcome, RemakeJob } from "./remake.ts";
import type { Retelling } from "./retell.ts";
import { bySheet } from "./sheets.ts";

interface SoFar {
  made: Map<string, { value: Value; isSame: boolean }>;
  retelling?: Retelling;
}

/** Calls a step's tool. `filled` are its arguments with their secrets. */
export async function call(
  step: RecipeStep,
  filled: RecipeStep["arguments"],
  entry: ToolEntry,
  { made, retelling }: SoFar,
  job: RemakeJob,
): Promise<Outcome> {
  const { thread, signal, headers } = job;
  const inputs = Object.keys(step.inputs).flatMap((name) => made.get(name) ?? []);
  // A tool that reads its input's file again meets that file's own names and rows.
  const reread = entry.tool.bringsFiles && !entry.tool.requests ? inputs[0] : undefined;
  const renamed = reread?.value.origin.renamed;
  const { data: reading = {} } = readingSchema.safeParse(filled);
  const isOtherFile = reread && (!reread.isSame || renamed);
  const others = Object.entries(filled).filter(([name]) => !(name in reading));
  const carried = isOtherFile && carryReading(reading, (name) => renamed?.[name] ?? name);

  const fitted = new Map<string, Fitted>();
  let asked: ColumnsChanged | undefined;
  const fitting = async (draft: Draft, output: Output) => {
    const { columns } = mappingFor(step, output, job.mapping);
    const given = { ...renamed, ...columns };
    if (isOtherFile)
      draft.options.doubts = [...(draft.options.doubts ?? []), ...lostCorrections(reading)];
    const result = await fitColumns(
      draft,
      output,
      await compareColumns(draft, output, given, job),
      job,
    ).catch((error) => {
      if (error instanceof ColumnsChanged) asked = error;
      throw error;
    });
    fitted.set(output.name, result);
    return result.draft;
  };

  const tool = entry.tool.loadsLinks ? bySheet(entry.tool, step, job.mapping) : entry.tool;
  const id = newCallId();
  const result = await invoke(job.services, {
    toolset: entry.toolset,
    tool: asRecorded(tool, step.outputs, tool.bringsFiles ? fitting : undefined),
    arguments: carried ? { ...Object.fromEntries(others), ...carried } : filled,
    callId: id,
    thread,
    signal,
    headers,
  });
  if (asked) throw asked;
  retelling?.called(
    { id, name: step.tool, arguments: result.lineage?.arguments ?? step.arguments },
    result,
    entry,
  );
  if (result.failure) throw new Problem(result.failure.error, result.failure.detail);
  for (const { name, origin } of result.stored.values()) {
    const { renamed } = fitted.get(name) ?? {};
    if (renamed) await thread.values.amend(name, { origin: { ...origin, renamed } });
  }
  const reason = [...fitted.values()].flatMap(({ remark }) => remark ?? []).join(" ");
  return { status: "same", message: result.message, reason: reason || undefined };
}

/** The tool, storing each result under its recorded name. */
function asRecorded(
  tool: Tool,
  outputs: Output[],
  fitting?: (draft: Draft, output: Output) => Promise<Draft>,
): Tool {
  const outputOf = (field: string) => outputs.find(({ key }) => key.endsWith(`/${field}`));
  const named = (field: string, content: unknown): unknown => {
    if (content === undefined) return undefined;
    if (typeof content === "function") return (stored: unknown) => named(field, content(stored));
    const draft = Draft.from(content);
    // A field that the first run lacked must not take a name that a later step is counting on.
    draft.options.name = outputOf(field)?.name ?? `new_${field}`;
    // A correction may have been undone, so later steps may rest on either reading.
    draft.options.replaces = undefined;
    return draft;
  };
  return {
    ...tool,
    async run(input, context) {
      const given = await tool.run(input, { ...context, isReplay: true });
      if (!("message" in given)) return given;
      const { message, ...fields } = given;
      for (const [field, content] of Object.entries(fields)) {
        const [draft, output] = [named(field, content), outputOf(field)];
        fields[field] =
          fitting && output && draft instanceof Draft ? await fitting(draft, output) : draft;
      }
      return { ...fields, message };
    },
  };
}
