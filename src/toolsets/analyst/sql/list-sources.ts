import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { count, cut } from "../../../base/text.ts";
import type { CatalogSource, SourceSample } from "../../../sources/catalog/source.ts";
import { describeLibrary } from "../../../state/library-note.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, handleOrText, type Tool, type ToolContext } from "../../../tools/tool.ts";
import type { Value } from "../../../wire/values.ts";
import { exampleColumns, profileColumns } from "./profile.ts";
import { describeSource, openTable } from "./tables.ts";

/** What a model may be told by a tool that stores nothing, less room for the closing lines. */
const CHARACTERS = 5400;
const STORED_CHARACTERS = 1900;
const KEPT_CHARACTERS = 1200;
const DESCRIBED_TABLES = 6;
const EXAMPLE_ROWS = 100;
const SAMPLE_ROWS = 10_000;

export function listSourcesTool({ catalog }: ToolServices): Tool {
  return defineTool({
    name: "list_sources",
    title: "Look at the available data",
    looksUp: true,
    description:
      "List the tables that SQL can read, with their columns. Name a table to see its types, ranges and commonest values.",
    input: z.object({ table: handleOrText(["table", "layer"], "A table's name").optional() }),
    async run({ table }, context) {
      const name = typeof table === "string" ? table.trim().toLowerCase() : table?.name;
      const message = name
        ? await detail(name, catalog.sources, context)
        : await overview(catalog.sources, context);
      return { message };
    },
  });
}

async function overview(sources: CatalogSource[], context: ToolContext): Promise<string> {
  const stored = (await context.thread.values.list()).filter(({ table, hash }) => table && hash);
  const newest = stored.slice(-DESCRIBED_TABLES).reverse();
  const older = stored.slice(0, -DESCRIBED_TABLES).map(({ name }) => name);
  const own = share(
    await Promise.all(newest.map((value) => storedLine(value, context))),
    STORED_CHARACTERS,
  );
  if (older.length) own.push(cut(`Older: ${older.reverse().join(", ")}`, 300));
  const hidden = new Set(stored.map(({ name }) => name));
  const kept = describeLibrary(
    await context.thread.values.library.newest(),
    [...hidden],
    KEPT_CHARACTERS,
  );
  const lines = await Promise.all(
    sources.filter(({ name }) => !hidden.has(name)).map((source) => sourceLine(source, context)),
  );
  return [
    ...(own.length ? ["Stored in this thread:", ...own] : []),
    ...kept,
    "Sources:",
    ...share(lines, CHARACTERS - [...own, ...kept].join("\n").length),
    "After = is an example value. For types, meanings and common values: list_sources(table). Other boundaries or figures have to be added as a file.",
  ].join("\n");
}

/** Cuts the longest lines until all fit. */
function share(lines: string[], characters: number): string[] {
  const total = (most: number) => lines.reduce((sum, line) => sum + Math.min(line.length, most), 0);
  let most = characters;
  while (most > 40 && total(most) > characters) most = Math.floor(most * 0.95);
  return lines.map((line) => cut(line, most));
}

async function storedLine(value: Value, context: ToolContext): Promise<string> {
  const { name, title, table } = value;
  const about = [count(table?.rows ?? 0, "row"), title && cut(title, 60)].filter(Boolean);
  const file = await context.thread.values.file(value);
  return `- ${name} (${about.join("; ")}): ${await exampleColumns({ name, file }, context)}`;
}

async function sourceLine(entry: CatalogSource, context: ToolContext): Promise<string> {
  const { name, source, area, examples, remote } = entry;
  const licence = source.licence?.replace(/ \(.*/, "");
  const line = (columns: string, meaning = entry.meaning, ...more: (string | false)[]) =>
    `- ${name} (${[meaning, licence, ...more].filter(Boolean).join("; ")}): ${columns}`;
  if (examples) {
    const columns = Object.keys(entry.columns).map((column) =>
      [column, examples[column] ?? []].flat().join("="),
    );
    return line(columns.join(", "), entry.meaning, area === "required" && "needs query's area");
  }
  try {
    if (!remote) return line(await exampleColumns((await entry.open(context)).table, context));
    const sample = await remote.sample(EXAMPLE_ROWS, context);
    const columns = await exampleColumns(sample.table, context);
    return line(
      columns,
      sample.meaning,
      sample.size,
      sample.rows === undefined && "needs fetch_rows",
    );
  } catch (error) {
    return line(error instanceof Problem ? error.message : "Its rows cannot be read.");
  }
}

async function detail(name: string, sources: CatalogSource[], context: ToolContext) {
  const value = await context.thread.values.named(name);
  const entry = value ? undefined : sources.find((source) => source.name === name);
  const credit = (entry ? [entry.source] : (value?.origin.sources ?? [])).map(
    (source) => `${describeSource(source)}${source.licence ? ` Licence: ${source.licence}.` : ""}`,
  );
  const sample = await entry?.remote?.sample(SAMPLE_ROWS, context);
  const heading = [
    `${name}: ${(sample ?? entry)?.meaning ?? value?.title ?? "stored in this thread"}.`,
    ...credit,
  ];
  if (entry?.area === "required") {
    const columns = Object.entries(entry.columns).map(([column, about]) => `- ${column}: ${about}`);
    const advice =
      "It is fetched for an area: pass one to query. GROUP BY there shows real values.";
    return [...heading, ...columns, advice].join("\n");
  }
  if (sample) return fitted(heading, await sampleLines(sample, context));
  const { table, notes } = await openTable(name, sources, undefined, context);
  const { rows, lines } = await profileColumns(table, entry?.columns ?? {}, context);
  return fitted([...heading, ...notes], [`${count(rows, "row")}.`, ...lines]);
}

async function sampleLines(sample: SourceSample, context: ToolContext): Promise<string[]> {
  for (const doubt of sample.doubts ?? []) context.doubt(doubt);
  // Even a whole table came without its outlines, so its rows cannot be compared.
  const { rows, lines } = await profileColumns(sample.table, sample.columns, context, {
    isSample: true,
  });
  const readers = sample.rows === undefined ? "fetch_rows" : "query or fetch_rows";
  const caveat =
    rows === 0
      ? "The database was slow to give rows, so no values are shown."
      : `Ranges, values and NULLs are those of a sample of ${count(rows, "row")}.`;
  return [
    `In PostGIS, ${sample.size}; read by ${readers}.`,
    ...(rows === sample.rows ? [] : [caveat]),
    ...lines,
  ];
}

function fitted(heading: string[], lines: string[]): string {
  const opening = cut(heading.join("\n"), 1400);
  return [opening, ...share(lines, CHARACTERS - opening.length)].join("\n");
}
