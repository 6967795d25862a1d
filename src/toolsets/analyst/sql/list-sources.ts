import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { count, cut } from "../../../base/text.ts";
import type { CatalogSource } from "../../../sources/catalog/source.ts";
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
  const { name, meaning, source, area, examples } = entry;
  const licence = source.licence?.replace(/ \(.*/, "");
  const about = [meaning, licence, area === "required" && "needs query's area"].filter(Boolean);
  const columns = examples
    ? Object.keys(entry.columns)
        .map((column) => [column, examples[column] ?? []].flat().join("="))
        .join(", ")
    : await entry
        .open(context)
        .then(({ table }) => exampleColumns(table, context))
        .catch((error) => (error instanceof Problem ? error.message : "Its files cannot be read."));
  return `- ${name} (${about.join("; ")}): ${columns}`;
}

async function detail(name: string, sources: CatalogSource[], context: ToolContext) {
  const value = await context.thread.values.named(name);
  const entry = value ? undefined : sources.find((source) => source.name === name);
  const credit = (entry ? [entry.source] : (value?.origin.sources ?? [])).map(
    (source) => `${describeSource(source)}${source.licence ? ` Licence: ${source.licence}.` : ""}`,
  );
  const heading = [
    `${name}: ${entry?.meaning ?? value?.title ?? "stored in this thread"}.`,
    ...credit,
  ];
  if (entry?.area === "required") {
    const columns = Object.entries(entry.columns).map(([column, about]) => `- ${column}: ${about}`);
    const advice =
      "It is fetched for an area: pass one to query. GROUP BY there shows real values.";
    return [...heading, ...columns, advice].join("\n");
  }
  const { table } = await openTable(name, sources, undefined, context);
  const { rows, lines } = await profileColumns(table, entry?.columns ?? {}, context);
  const opening = cut([...heading, ...(value?.notes ?? [])].join("\n"), 1400);
  return [opening, `${count(rows, "row")}.`, ...share(lines, CHARACTERS - opening.length)].join(
    "\n",
  );
}
