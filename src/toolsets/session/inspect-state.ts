import { z } from "zod";
import { cellsOf, isRecord } from "../../base/json.ts";
import { Problem } from "../../base/problem.ts";
import { count, cut } from "../../base/text.ts";
import { isGeometry } from "../../duckdb/parquet.ts";
import { identifier, readParquet } from "../../duckdb/sql.ts";
import { readPreview, summarise } from "../../state/preview.ts";
import { defineTool, handle, type ToolContext } from "../../tools/tool.ts";
import type { Value } from "../../wire/values.ts";

const CHARACTERS = 1900;
const MAX_MATCHES = 20;

export const inspectState = defineTool({
  name: "inspect_state",
  title: "Read a result",
  looksUp: true,
  description: "Look inside a stored value: its columns, first rows and origin, or one part of it.",
  input: z.object({
    key: handle([], "The value's handle"),
    pattern: z.string().optional().describe("Show only what contains this text"),
    path: z.string().optional().describe("A row number from 0, or a part such as 0.name"),
  }),
  async run({ key: value, pattern, path }, context) {
    const steps = path?.match(/[^.[\]/$"']+/g) ?? [];
    const found = await (pattern && value.table
      ? matchingRows(value, pattern, context)
      : pattern || steps.length
        ? part(value, steps, pattern, context)
        : overview(value, context));
    return { message: cut(`${summarise(value)}\n${found}`, CHARACTERS) };
  },
});

async function overview(value: Value, { thread, engine }: ToolContext): Promise<string> {
  const { origin, table, image, notes } = value;
  const sources = origin.sources.map(({ name, release }) => `${name} ${release ?? ""}`.trim());
  const lines = [
    cut(`Made by ${value.tool} ${JSON.stringify(origin.arguments)}`, 300),
    sources.length > 0 && cut(`Sources: ${sources.join("; ")}`, 200),
    notes.length > 0 && cut(`Notes: ${notes.join(" ")}`, 300),
    table &&
      cut(`Columns: ${table.columns.map(({ name, type }) => `${name} ${type}`).join(", ")}`, 500),
    table?.bbox && `Extent: ${table.bbox.map((degrees) => degrees.toFixed(5)).join(", ")}`,
    image && JSON.stringify(image.details),
  ].filter(Boolean);
  const room = CHARACTERS - 150 - lines.join("\n").length;
  const content =
    value.kind === "json"
      ? JSON.stringify(await thread.values.read(value))
      : (await readPreview(value, { values: thread.values, engine }, { previewRows: 20 }))(room);
  return [...lines, content].join("\n");
}

async function matchingRows(value: Value, pattern: string, context: ToolContext): Promise<string> {
  const plain = (value.table?.columns ?? []).filter((column) => !isGeometry(column));
  if (plain.length === 0) return "It has no columns to search.";
  const columns = plain.map(({ name }) => identifier(name)).join(", ");
  const matching = `FROM ${readParquet(await context.thread.values.file(value))}
    WHERE contains(lower(concat_ws(chr(31), ${plain.map(({ name }) => `${identifier(name)}::VARCHAR`).join(", ")})), lower($pattern))`;
  const options = { parameters: { pattern }, signal: context.signal };
  const [[counted], rows] = await Promise.all([
    context.engine.rows<{ total: number }>(`SELECT count(*) AS total ${matching}`, options),
    context.engine.rows(`SELECT ${columns} ${matching} LIMIT ${MAX_MATCHES}`, options),
  ]);
  const total = counted?.total ?? 0;
  const listed = total > rows.length ? `; the first ${rows.length} are` : "";
  const lines = rows.map((row) => cut(written(row), 400));
  return [`${count(total, "row")} with ${JSON.stringify(pattern)}${listed}`, ...lines].join("\n");
}

/** As JSON, with a row's names before its years. */
function written(content: unknown): string {
  if (!isRecord(content)) return JSON.stringify(content);
  return `{${cellsOf(content).map((pair) => pair.map((each) => JSON.stringify(each)).join(":"))}}`;
}

async function part(
  value: Value,
  steps: string[],
  pattern: string | undefined,
  { thread }: ToolContext,
): Promise<string> {
  // A layer reads as GeoJSON over HTTP, so `features.0.properties.name` means `0.name`.
  const path = value.table ? steps.filter((step) => !/^(features|properties)$/.test(step)) : steps;
  const hasRow = /^\d{1,9}$/.test(path[0] ?? "");
  const lead = !hasRow && (value.table?.rows ?? 0) > 1 ? "In row 0: " : "";
  let content: unknown;
  if (value.table) {
    const offset = hasRow ? Number(path.shift()) : 0;
    [content] = await thread.values.rows(value, { offset, limit: 1 });
    if (!content)
      throw new Problem(
        "not_found",
        `${value.name} has ${count(value.table.rows, "row")}, counted from 0.`,
      );
  } else {
    content = value.image
      ? { ...value.image, ...value.image.details }
      : await thread.values.read(value);
  }
  for (const step of path) {
    const children = new Map(
      Object.entries(isRecord(content) || Array.isArray(content) ? content : {}),
    );
    if (!children.has(step)) {
      const there = cut([...children.keys()].join(", "), 300) || "nothing";
      throw new Problem(
        "not_found",
        `${value.name} has no ${JSON.stringify(step)} there. It has: ${there}.`,
      );
    }
    content = children.get(step);
  }
  if (!pattern) return lead + written(content);
  const matches = [...leaves(content, path)].filter((line) =>
    line.toLowerCase().includes(pattern.toLowerCase()),
  );
  const lines = matches.slice(0, MAX_MATCHES).map((line) => cut(line, 300));
  return [count(matches.length, "match", "matches"), ...lines].join("\n");
}

function* leaves(content: unknown, path: string[]): Generator<string> {
  if (typeof content === "object" && content !== null) {
    for (const [key, child] of Object.entries(content)) yield* leaves(child, [...path, key]);
  } else {
    for (const line of String(content).split("\n")) yield `${path.join(".")}: ${line}`;
  }
}
