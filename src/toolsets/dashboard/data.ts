import { z } from "zod";
import { isRecord, parseJson } from "../../base/json.ts";
import { Problem } from "../../base/problem.ts";
import { count, cut } from "../../base/text.ts";
import { identifier, readParquet } from "../../duckdb/sql.ts";
import { findColumn, storedTable, typeOf } from "../../duckdb/stored-table.ts";
import { MAX_DRAWN_ROWS } from "../../map/tiles.ts";
import { handleOrText, type ToolContext } from "../../tools/tool.ts";
import type { Value } from "../../wire/values.ts";

export type Item = Record<string, unknown>;

const ENVELOPES = ["data", "rows", "records"];
const reference = handleOrText(["table", "layer", "json"], "A stored value's handle");

export const record = z.record(z.string(), z.unknown());

/** The parameters that all three tools share. `w` and `h` size a tile on a TethysDash grid. */
export const sharedInput = {
  data_uri: z.union([reference, z.array(reference).max(50)]).optional(),
  title: z.string().max(300).optional(),
  w: z.number().int().min(1).max(100).optional(),
  h: z.number().int().min(10).max(100).optional(),
};

interface Given {
  data?: unknown;
  data_uri?: Value | string | (Value | string)[];
}

export function invalidArguments(detail: string, fixHint?: string): Problem {
  return new Problem("invalid_args", detail, { fixHint });
}

/** The values that `data_uri` names; none when the data came inline. */
export async function namedValues(
  { data, data_uri }: Given,
  context: ToolContext,
): Promise<Value[]> {
  const parsed = typeof data_uri === "string" ? parseJson(data_uri) : undefined;
  const references = Array.isArray(parsed) ? parsed.map(String) : [data_uri ?? []].flat();
  if (data !== undefined && references.length > 0) {
    throw invalidArguments("Give data or data_uri, not both.", "Keep data_uri and leave data out.");
  }
  const { values } = context.thread;
  const named: Value[] = [];
  for (const item of references) {
    if (typeof item === "string" && item.startsWith("mcp+cache://")) {
      throw invalidArguments(
        `${cut(item, 100)} was not resolved: only the client that cached it can read it.`,
        `Have the client put its content in data, or pass a handle. ${await values.describeHandles()}`,
      );
    }
    const value =
      typeof item === "string" ? await values.get(item, ["table", "layer", "json"]) : item;
    context.use(value);
    named.push(value);
  }
  return named;
}

/** The records of inline data or of stored values, one value after another. */
export async function itemsOf(
  data: unknown,
  named: Value[],
  context: ToolContext,
  columns?: string[],
): Promise<Item[]> {
  if (data === undefined && named.length === 0) {
    const handles = await context.thread.values.describeHandles(["table", "layer", "json"]);
    throw new Problem("invalid_args", "Give data or data_uri.", {
      fixHint: `data_uri takes a handle. ${handles}`,
      plain: "There is nothing to show. Add data_uri= and type @ to choose a result.",
    });
  }
  if (named.reduce((rows, { table }) => rows + (table?.rows ?? 0), 0) > MAX_DRAWN_ROWS) {
    const limit = count(MAX_DRAWN_ROWS, "row");
    throw new Problem("too_large", `The limit is ${limit}. Aggregate with query first.`);
  }
  const lists = named.length
    ? await Promise.all(named.map((value) => readItems(value, context, columns)))
    : [unwrap(data)];
  const items = lists.flat();
  if (items.length === 0) throw invalidArguments("The data has no rows.");
  if (items.every(isRecord)) return items;
  throw invalidArguments('The data must be a list of records, such as [{"year": 2024, "n": 7}].');
}

async function readItems(value: Value, context: ToolContext, names?: string[]): Promise<unknown[]> {
  const { thread, engine, signal } = context;
  if (!value.table) return unwrap(await thread.values.read(value));
  const table = await storedTable(thread.values, value);
  const plain = table.columns.filter((column) => typeOf(column) !== "shape");
  const cells = [...new Set(names ?? plain.map(({ name }) => name))].map(
    (name) => `${identifier(findColumn(table, name).name)} AS ${identifier(name)}`,
  );
  if (cells.length === 0) throw invalidArguments(`${value.name} has only shapes. Use show_layer.`);
  return engine.rows(`SELECT ${cells.join(", ")} FROM ${readParquet(table.file)}`, { signal });
}

/** The list inside an envelope or a FeatureCollection. Anything else is a list of one. */
export function unwrap(data: unknown): unknown[] {
  if (Array.isArray(data)) return data;
  if (!isRecord(data)) return [data];
  if (Array.isArray(data.features)) return data.features.map((feature) => feature?.properties);
  return ENVELOPES.map((key) => data[key]).find(Array.isArray) ?? [data];
}
