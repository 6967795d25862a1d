import { typeOf } from "../duckdb/stored-table.ts";
import type { Call } from "../transcript/calls.ts";
import { cellsAmong, mentionsOf, phrasesOf } from "./cells.ts";
import { type Figure, restates } from "./figures.ts";
import type { Ran } from "./run.ts";
import { fenceAfter } from "./split.ts";
import { type CitedTable, type CitedTables, holdsRecords } from "./tables.ts";
import { unitOfName } from "./words.ts";

interface Span {
  start: number;
  end: number;
}

const NUMBERING = /^[\s>#*|]*(\d{1,3})(?=[.)]\**\s|\.?\**\s*\|)/;
const ADDRESS = /\]\([^\s)]*\)|https?:\/\/[^\s<>]+/g;
const WORD = /[\p{L}\p{N}_]+(?:[.-][\p{L}\p{N}_]+)*/gu;
/** Besides the cited ones, the newest tables may hold a name that has digits. */
const RECENT_TABLES = 8;

/** The figures that nothing excuses from having a citation. If names cannot be read, none excuses. */
export async function uncited(
  text: string,
  figures: Figure[],
  {
    held,
    tables,
    calls,
  }: { held: { at: number; ran: Ran }[]; tables: CitedTable[]; calls: Call[] },
  known: CitedTables,
): Promise<Figure[]> {
  const layout = layoutOf(text);
  // A list or a table goes with the line that leads into it.
  const breaks = [...text.matchAll(/(?<![:\s]|:\*\*) *\n\s*\n/g)].map(({ index }) => index);
  const paragraphOf = (at: number) => breaks.findLastIndex((index) => index < at);
  const isBehind = (figure: Figure) =>
    held.some(
      ({ at, ran }) =>
        paragraphOf(at) === paragraphOf(figure.start) &&
        ran.fact.uses.some(({ value }) => restates(figure, value)),
    );
  const made = (each: CitedTable[]) =>
    each
      .flatMap(({ lineage }) => lineage)
      .flatMap(({ tool, origin }) => (origin.type === "call" ? { tool, ...origin } : []));
  const left = figures.filter(
    (figure) =>
      !isWithin(layout, figure) &&
      !isBehind(figure) &&
      !isArgument(figure, [...calls, ...made(tables)], known),
  );
  if (left.length === 0) return [];
  const recent = await known.job.values.list(RECENT_TABLES);
  const opened = await Promise.allSettled(recent.map(({ name }) => known.open(name)));
  const all = new Set([
    ...tables,
    ...opened.flatMap((each) => (each.status === "fulfilled" ? each.value : [])),
  ]);
  const names = await namesIn(text, [...all], known).catch(() => []);
  const read = [...all].filter(({ name }) => calls.some((call) => call.read.includes(name)));
  return left.filter(
    (figure) => !isWithin(names, figure) && !isArgument(figure, made(read), known),
  );
}

const isWithin = (spans: Span[], { start, digits }: Figure): boolean =>
  spans.some(
    (span) => span.start <= start + 1 && start + digits.length <= span.end && start < span.end,
  );

/** Numbering, code blocks and links' addresses. */
function layoutOf(text: string): Span[] {
  const spans = [...text.matchAll(ADDRESS)].map(({ 0: found, index }) => ({
    start: index,
    end: index + found.length,
  }));
  const numbered = new Set([0]);
  let fence: string | undefined;
  for (const { 0: line, index: start } of text.matchAll(/^.+$/gm)) {
    if (fence) spans.push({ start, end: start + line.length });
    fence = fenceAfter(line, fence);
    // "412. That is all" is a figure: numbering counts up from 1.
    const [lead, number] = NUMBERING.exec(line) ?? [];
    if (!lead || !numbered.has(Number(number) - 1)) continue;
    numbered.add(Number(number));
    spans.push({ start, end: start + lead.length });
  }
  return spans;
}

/** Where the text has part of a table's or column's name, of a source or its release, or a whole cell. */
async function namesIn(text: string, tables: CitedTable[], known: CitedTables): Promise<Span[]> {
  const names = tables.flatMap(({ name, columns, sources }) => [
    name,
    ...columns.map((column) => column.name),
    ...sources.flatMap((source) => [source.name, source.release ?? ""]),
  ]);
  const parts = (name: string) =>
    ` ${name
      .toLowerCase()
      .match(/\p{L}+|\d+/gu)
      ?.join(" ")} `;
  const all = [...new Set(names)].map(parts).join("|");
  const spans: Span[] = [...text.matchAll(WORD)]
    .filter(
      ({ 0: word }) => /\p{L}|\d{4}/u.test(word) && /\d/.test(word) && all.includes(parts(word)),
    )
    .map(({ 0: word, index }) => ({ start: index, end: index + word.length }));
  spans.push(
    ...mentionsOf(
      names.filter((name) => /\p{L}/u.test(name) && /\d/.test(name)),
      text,
    ),
  );
  const phrases = phrasesOf(text).filter((phrase) => /\p{L}/u.test(phrase) && /\d/.test(phrase));
  for (const table of tables) {
    const isData = (at: number) =>
      table.relation.columns[at]?.readsData && !table.relation.columns[at].isTyped;
    const columns = table.columns.filter((column, at) => typeOf(column) === "text" && isData(at));
    const cells = await cellsAmong(
      phrases,
      table,
      columns.map(({ name }) => name),
      known,
    );
    spans.push(...mentionsOf(cells, text));
  }
  return spans;
}

/** Whether a figure is an argument of a call: a radius, a year. A title is the model's own prose. */
function isArgument(
  figure: Figure,
  calls: Pick<Call, "tool" | "arguments">[],
  { job }: CitedTables,
): boolean {
  const isAmong = (name: string, given: unknown): boolean => {
    if (typeof given === "number" || typeof given === "string")
      return restates(figure, given, unitOfName(name));
    return Object.entries(given ?? {}).some(([inner, item]) => isAmong(inner, item));
  };
  return calls.some(({ tool, arguments: { sql, title, ...given } }) => {
    const declared = job.toolbox.find(tool)?.tool;
    if (!declared || declared.looksUp || (holdsRecords(given) && !declared.openWorld)) return false;
    // A radius that was left to its default was still chosen. The length of a preview was not.
    const defaults = Object.entries(declared.inputSchema.properties ?? {}).flatMap(
      ([name, schema]) =>
        typeof schema === "object" && unitOfName(name) ? [[name, schema.default]] : [],
    );
    return isAmong("", { ...Object.fromEntries(defaults), ...given });
  });
}
