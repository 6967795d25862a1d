import { cut, nearest } from "../../../base/text.ts";
import { invalidQuery } from "../../../duckdb/parse.ts";
import type { SandboxTable } from "../../../duckdb/sandbox.ts";
import { identifier } from "../../../duckdb/sql.ts";
import type { CatalogSource } from "../../../sources/catalog/source.ts";
import { TABULAR } from "../../../state/values.ts";
import type { ToolContext } from "../../../tools/tool.ts";
import type { Source, Value } from "../../../wire/values.ts";

/** A handle, bare or quoted. Other strings and comments are matched only to be stepped over. */
const HANDLE_OR_TEXT =
  /(['"]?)@state:([\p{L}\p{M}\p{N}_]+(?:[/-][\w/-]+)?)\1|'[^']*'|"[^"]*"|--.*|\/\*[\s\S]*?(?:\*\/|$)/gu;

export interface Opened {
  table: SandboxTable;
  columns: string[];
  source?: Source;
  /** If it is a stored table. */
  value?: Value;
  /** How it was read. */
  notes: string[];
}

/** Its name, release, year and scale, as a sentence or two. */
export function describeSource({ name, release, note }: Source): string {
  return `Source: ${[name, release].filter(Boolean).join(", ")}.${note ? ` ${note}` : ""}`;
}

/** Puts a table's short name in the place of each `@state:` handle. */
export async function withoutHandles(sql: string, { thread }: ToolContext): Promise<string> {
  const names = new Map<string, string>();
  for (const [, , handle] of sql.matchAll(HANDLE_OR_TEXT)) {
    if (!handle || names.has(handle)) continue;
    names.set(handle, (await thread.values.get(handle, TABULAR)).name);
  }
  return sql.replace(HANDLE_OR_TEXT, (text, _quote, handle) => {
    const name = names.get(handle);
    return name ? identifier(name) : text;
  });
}

/** A thread's table hides the library's of the same name, and either hides a source. */
export async function openTable(
  name: string,
  sources: CatalogSource[],
  area: Value | undefined,
  context: ToolContext,
): Promise<Opened> {
  const { values } = context.thread;
  const value = await values.named(name);
  if (value?.table) {
    context.use(value);
    const columns = value.table.columns.map((column) => column.name);
    return { table: { name, file: await values.file(value) }, columns, value, notes: value.notes };
  }
  const known = sources.find((source) => source.name === name);
  if (known) {
    const within = area && { file: await values.file(area), sources: area.origin.sources };
    const { table, source, notes = [], doubts = [] } = await known.open(context, within);
    for (const doubt of doubts) context.doubt(doubt);
    context.credit(source);
    return { table, source, notes, columns: Object.keys(known.columns) };
  }
  const stored = (await values.entries()).filter(({ kind }) => TABULAR.includes(kind));
  const kept = (await values.library.newest()).filter(({ table }) => table);
  const names = [...stored.slice(-20), ...kept.slice(0, 20), ...sources].map((table) => table.name);
  const ofField = await values.find(name);
  const likely = ofField?.table ? [ofField.name] : nearest(name, names, 1);
  throw invalidQuery(
    `There is no table ${JSON.stringify(cut(name, 80))}.${likely.map((other) => ` Did you mean ${other}?`).join("")} The tables are: ${names.join(", ")}.`,
    "Data that is in none of these has to be added as a file.",
  );
}
