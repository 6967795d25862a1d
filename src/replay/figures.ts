import type { Job } from "../duckdb/parquet.ts";
import { identifier, literal, readParquet } from "../duckdb/sql.ts";
import { numbered, ROW, type StoredTable, storedTable, typeOf } from "../duckdb/stored-table.ts";
import type { Claim } from "../wire/claims.ts";
import { type Figure, type FigureReport, type Measure, measureSchema } from "../wire/recipes.ts";
import { labelColumns } from "./fingerprint.ts";
import type { Answer, Work } from "./work.ts";

type ClaimSource = NonNullable<Claim["source"]>;

const MAX_LABELS_TRIED = 12;
const NUMBER = /\d+(?:[.,]\d+)*/g;

/** An answer's traced figures, each with the way to read it again where there is one. */
export async function recordFigures(work: Work, answer: Answer, job: Job): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const { text, source } of answer.claims) {
    if (!source) continue;
    const named = [source.name ?? "", ...source.how.split(/[^\p{L}\p{M}\p{N}_]+/u)];
    const from = [...new Set(named.filter((name) => work.values.has(name)))];
    const quote = quoteOf(work, source, answer.turn);
    const value = work.values.get(source.name ?? "");
    const table =
      !quote && value?.hash && value.table && (await storedTable(work.thread.values, value));
    const measure = table ? await findMeasure(table, source, job) : undefined;
    figures.push({ text, how: source.how, from, measure, quote });
  }
  return figures;
}

function quoteOf({ actions }: Work, { toolCallId, how }: ClaimSource, turn: number) {
  const words = /“(.+)”$/s.exec(how)?.[1];
  const index = actions.findLastIndex(
    (action) =>
      action.callId === toolCallId && action.turn <= turn && action.said?.includes(words ?? ""),
  );
  return words && index >= 0 ? { step: index + 1, words } : undefined;
}

/** Only a measure that gives the traced value again is worth keeping. */
async function findMeasure(
  table: StoredTable,
  { reading, column, rows }: ClaimSource,
  job: Job,
): Promise<Figure["measure"]> {
  // A name has no reading. It is there for as long as some row bears it.
  const named = reading
    ? []
    : table.columns.filter((other) => other.name === column && typeOf(other) === "text");
  const { data: take } = measureSchema.shape.take.safeParse(
    named.length > 0 ? "count" : reading?.step,
  );
  if (!take) return undefined;

  let where = reading?.subset && { column: reading.subset.column, equals: reading.subset.label };
  if (!where && rows && (named.length > 0 || (take === "cell" && table.rows > 1))) {
    where = await labelOf(table, named.length > 0 ? named : labelColumns(table), rows, job);
    if (!where) return undefined;
  }
  const measure = { take, ...(take !== "count" && { column }), where };
  const was = await takeMeasure(table, measure, job);
  return was !== null && isEqual(was, reading?.value ?? rows?.length)
    ? { ...measure, was }
    : undefined;
}

function isEqual(one: number, other: number | null | undefined): boolean {
  return one.toPrecision(11) === other?.toPrecision(11);
}

/** A label that these rows have and no others do. Row numbers would mean nothing in newer data. */
async function labelOf(
  table: StoredTable,
  labels: { name: string }[],
  rows: number[],
  { engine, signal }: Job,
): Promise<Measure["where"]> {
  for (const { name } of labels.slice(0, MAX_LABELS_TRIED)) {
    const [found] = await engine.rows<{ label: string | null }>(
      `SELECT ${identifier(name)}::VARCHAR AS label FROM ${numbered(table)} GROUP BY 1
       HAVING count(*) = ${rows.length} AND bool_and(${ROW} IN (${rows.join() || "NULL"}))`,
      { signal },
    );
    if (found?.label) return { column: name, equals: found.label };
  }
  return undefined;
}

/** Null when its rows or columns are not there. */
async function takeMeasure(
  { file, columns }: StoredTable,
  { take, column = "", where }: Measure,
  { engine, signal }: Job,
): Promise<number | null> {
  const needed = [...(take === "count" ? [] : [column]), ...(where ? [where.column] : [])];
  if (!needed.every((wanted) => columns.some(({ name }) => name === wanted))) return null;
  const cell = `TRY_CAST(${identifier(column)} AS DOUBLE)`;
  const particular: Partial<Record<Measure["take"], string>> = {
    count: "count(*)",
    cell: `if(count(*) = 1, min(${cell}), NULL)`,
  };
  const taken = particular[take] ?? `${take}(${cell})`;
  const condition = where
    ? `${identifier(where.column)}::VARCHAR = ${literal(where.equals)}`
    : "true";
  const [row] = await engine.rows<{ taken: number | null }>(
    `SELECT ${taken} AS taken FROM ${readParquet(file)} WHERE ${condition}`,
    { signal },
  );
  return row?.taken ?? null;
}

/** What a replay knows of its own results. */
export interface Results {
  table(name: string): Promise<StoredTable | undefined>;
  isSame(name: string): boolean;
  /** By step, from 1. */
  messages: Map<number, string>;
}

type Finding = Pick<FigureReport, "status" | "was" | "now">;

export async function recheckFigure(
  figure: Figure,
  results: Results,
  job: Job,
): Promise<Omit<FigureReport, "turn" | "question">> {
  const { text, how } = figure;
  const finding = await findAgain(figure, results, job);
  const { status, was, now } = finding;
  const verdict = {
    same: "has not moved",
    moved: `was ${shown(was)}, ${now === null ? "and is gone" : `now ${shown(now)}`}`,
    unsure: "rests on a result that changed or was not made: check it",
  }[status];
  return { text, how, ...finding, display: `“${text}” (${how}) ${verdict}` };
}

async function findAgain(
  { text, from, measure, quote }: Figure,
  { table, isSame, messages }: Results,
  job: Job,
): Promise<Finding> {
  const message = quote && messages.get(quote.step);
  if (quote && message) return findInMessage(text, quote.words, message);
  if (from.length > 0 && from.every(isSame)) return { status: "same" };
  const rows = measure && (await table(from[0] ?? ""));
  if (!measure || !rows) return { status: "unsure" };
  const now = await takeMeasure(rows, measure, job);
  const { was } = measure;
  return { status: isEqual(was, now) ? "same" : "moved", was, now };
}

/** Looks for the same words round other numbers. */
function findInMessage(figure: string, words: string, message: string): Finding {
  if (message.includes(words)) return { status: "same" };
  const pattern = words
    .split(NUMBER)
    .map((between) => between.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"))
    .join(String.raw`(?<!\d)(${NUMBER.source})(?!\d)`);
  const found = new RegExp(pattern).exec(message);
  if (!found) return { status: "unsure" };
  const numbers: string[] = words.match(NUMBER) ?? [];
  const position = numbers.indexOf(figure.match(NUMBER)?.[0] ?? "");
  const [was, now] = position < 0 ? [words, found[0]] : [numbers[position], found[position + 1]];
  return { status: was === now ? "same" : "moved", was, now };
}

function shown(item: number | string | undefined): string {
  return typeof item === "number"
    ? item.toLocaleString("en-US", { maximumSignificantDigits: 10 })
    : `${item}`;
}
