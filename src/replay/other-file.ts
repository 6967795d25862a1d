import { dequal } from "dequal";
import { Problem } from "../base/problem.ts";
import { type Part, readFile, tidyFileName } from "../formats/reading/read.ts";
import { someNames } from "../formats/reading/table.ts";
import { hashOf } from "../state/blobs.ts";
import { aliasOf } from "../state/library-names.ts";
import { byUser, lineageFrom } from "../state/lineage.ts";
import { publish } from "../state/publish.ts";
import { type Reading, readingSchema } from "../wire/reading.ts";
import type { Output, RecipeStep } from "../wire/recipes.ts";
import { compareColumns } from "./columns/compare.ts";
import { fitColumns } from "./columns/fit.ts";
import { carryReading, lostCorrections, mappingFor } from "./columns/mapping.ts";
import type { FileSwap, Outcome, RemakeJob } from "./remake.ts";

/** Reads a file that may differ from the recorded one, with that one's corrections and column names. */
export async function readOther(
  swap: FileSwap,
  step: RecipeStep,
  output: Output,
  job: RemakeJob,
): Promise<Outcome> {
  const file = { path: swap.path, name: tidyFileName(swap.name) };
  const mapping = mappingFor(step, output, job.mapping);
  const { data: earlier = {} } = readingSchema.safeParse(step.arguments);
  const isSameFile = (await hashOf(file.path)) === step.file?.sha256;
  const carried = (nameNow: Parameters<typeof carryReading>[1], recorded = earlier): Reading => ({
    ...(isSameFile ? earlier : carryReading(recorded, nameNow)),
    ...swap.reading,
    ...mapping.reading,
  });
  const wanted = mapping.part ?? swap.part ?? step.arguments.part;
  const read = async (reading: Reading) => {
    const parts = await readFile(file, { ...job, config: job.services.config, reading });
    const { draft, part } = choose(parts, wanted, file.name);
    return {
      draft,
      part,
      reading,
      comparison: await compareColumns(draft, output, mapping.columns, job),
    };
  };

  const first = await read(carried((name) => name)).catch((error) => {
    if (error.kind !== "unknown_column") throw error;
    return read(carried(() => undefined));
  });
  const earlierNames = new Map(
    Object.entries(output.renamed ?? {}).map(([name, source]) => [source.toLowerCase(), name]),
  );
  const settled = new Map(
    [...(first.comparison?.settled ?? [])].map(([name, source]) => [name.toLowerCase(), source]),
  );
  const nameNow = (name: string) =>
    settled.get((earlierNames.get(name.toLowerCase()) ?? name).toLowerCase());
  // Coordinates were known by their names, and new names may say nothing.
  const { longitude, latitude } = first.draft.options.file?.reading ?? {};
  const located = carryReading({ ...output.location }, nameNow);
  const isLost =
    located.longitude && (located.longitude !== longitude || located.latitude !== latitude);
  const reading = carried(nameNow, { ...earlier, ...(isLost && output.location) });
  const last = dequal(reading, first.reading) ? first : await read(reading);

  const { draft, renamed, remark } = await fitColumns(last.draft, output, last.comparison, job);
  draft.options.name = output.name;
  const doubts = isSameFile ? [] : lostCorrections(earlier);
  draft.options.doubts = [...(draft.options.doubts ?? []), ...doubts];
  const lineage = lineageFrom([], {
    arguments: { file: file.name, part: last.part, ...reading },
    sources: [{ name: file.name, note: "Your file" }],
  });
  const field = aliasOf(output.name) ?? output.key.split("/").at(-1) ?? output.name;
  await publish(job.thread, draft, byUser("upload", field, { ...lineage, renamed }), job.signal);
  return { status: "same", reason: [remark ?? [], doubts].flat().join(" ") || undefined };
}

function choose(parts: Part[], wanted: unknown, file: string): Part {
  const chosen =
    parts.length === 1 || !wanted ? parts[0] : parts.find(({ part }) => part === wanted);
  if (chosen) return chosen;
  const names = someNames(
    parts.map(({ part }) => part ?? ""),
    20,
  );
  throw new Problem(
    "not_found",
    `${file} has no sheet or layer “${wanted}”. It has ${names}. Choose one, as the mapping's "part".`,
  );
}
