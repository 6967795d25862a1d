// A citation checks a figure, and not the words round it. "Harbour has the most, 4,820" may cite only
// the number. So what the data said of each row that a sentence names is recorded, and asked again.
import { Problem } from "../../base/problem.ts";
import { cellsAmong, type Mention, mentionsOf, phrasesOf } from "../../citations/cells.ts";
import type { Place } from "../../citations/facts.ts";
import { openQuery, type Ran, runBoxed } from "../../citations/run.ts";
import type { CitedTable, CitedTables } from "../../citations/tables.ts";
import { identifier, literal } from "../../duckdb/sql.ts";
import { typeOf } from "../../duckdb/stored-table.ts";
import type { Premise } from "../../wire/recipes.ts";
import type { Results } from "./figures.ts";
import { isWithin, type Span, sentencesOf } from "./spans.ts";

const MAX_PREMISES = 200;
const MAX_TEXT_COLUMNS = 20;
/** Words speak of the first few places, and of the last. */
const LEADING = 3;

export type Cited = Span & { ran: Ran };
type Named = Mention & Place;
type Asked = Omit<Premise, "was">;

export interface Concern {
  status: "false" | "check";
  reason: string;
}

export async function findPremises(
  text: string,
  cited: Cited[],
  known: CitedTables,
): Promise<Premise[]> {
  const tables = new Set(cited.flatMap(({ ran }) => ran.tables));
  const named = await namedIn(text, [...tables], known);
  const premises: Premise[] = [];
  let tried = 0;
  /** A query that fails, or finds nothing, is no premise. */
  const add = async (asked: Asked) => {
    const was = tried++ < MAX_PREMISES ? await numbersOf(asked.sql, known) : undefined;
    if (was?.[0]) premises.push({ ...asked, was });
    return Boolean(was?.[0]);
  };

  for (const sentence of sentencesOf(text, cited)) {
    const figures = cited.filter((figure) => isWithin(figure, sentence));
    const amounts = figures.map(({ ran }) => ran).filter(({ value }) => typeof value === "number");
    const filters = figures.flatMap(({ ran }) => ran.fact.uses.filter(({ as }) => as === "filter"));
    for (const row of named.filter((mention) => isWithin(mention, sentence))) {
      const { start, end, cell } = row;
      for (const sql of amounts.flatMap((ran) => rankQuery(ran, row) ?? []))
        await add({ start, end, kind: "rank", sql });
      const isCited = figures.some((figure) => isWithin(row, figure));
      if (isCited || filters.some(({ value }) => value === cell)) continue;
      let isOwner = false;
      for (const sql of amounts.flatMap((ran) => ownerQuery(ran, row) ?? []))
        isOwner = (await add({ start, end, kind: "owner", sql })) || isOwner;
      if (!isOwner) await add({ start, end, kind: "share", sql: shareQuery(row) });
    }
  }
  return premises;
}

/** Undefined while a premise stands. `label` is the text that names its row. */
export async function recheckPremise(
  { kind, sql, was }: Premise,
  label: string,
  { tables, isSame, isMade }: Results,
): Promise<Concern | undefined> {
  const query = await openQuery(sql, tables).catch(() => undefined);
  if (query?.tables.every(({ name }) => isSame(name) || !isMade(name))) return undefined;
  const now = await numbersOf(sql, tables);
  const check = (reason: string): Concern => ({ status: "check", reason });
  if (!now) return check(`What it says of ${label} could not be worked out again.`);
  const [[before = 0, among = 0], [after = 0, amongNow = 0]] = [was, now];
  if (kind === "owner")
    return after
      ? undefined
      : { status: "false", reason: `Its figure no longer belongs to ${label}.` };
  if (kind === "share") {
    if (after === 0) return { status: "false", reason: `${label} is no longer in the data.` };
    return Math.min(before, after) > 0.5
      ? undefined
      : check(`No query backs what it says of ${label}, and the data has changed.`);
  }
  const hasMoved = before !== after && Math.min(before, after) <= LEADING;
  if (!after || !(hasMoved || (before === among && after !== amongNow))) return undefined;
  return check(
    `By this figure ${label} was ${ordinal(before)} of ${among}, and is now ${ordinal(after)} of ${amongNow}.`,
  );
}

/** Where the text names a cell of a text column. */
async function namedIn(text: string, tables: CitedTable[], known: CitedTables): Promise<Named[]> {
  const phrases = phrasesOf(text).filter((phrase) => /\p{L}/u.test(phrase));
  const places = new Map<string, Place[]>();
  for (const table of tables) {
    const columns = table.columns.filter((column) => typeOf(column) === "text");
    for (const { name: column } of columns.slice(0, MAX_TEXT_COLUMNS)) {
      for (const cell of await cellsAmong(phrases, table, [column], known))
        places.set(cell, [...(places.get(cell) ?? []), { table: table.name, column }]);
    }
  }
  return mentionsOf([...places.keys()], text).flatMap((mention) =>
    (places.get(mention.cell) ?? []).map((place) => ({ ...mention, ...place })),
  );
}

/** For a figure that filters on the row: its place among those that the other labels give, and their number. */
function rankQuery({ sql, fact }: Ran, { table, column, cell }: Named): string | undefined {
  const isFiltered = fact.uses.some(
    ({ isMatch, isInherited, place, value }) =>
      isMatch &&
      !isInherited &&
      value === cell &&
      place?.table === table &&
      place.column === column,
  );
  if (!isFiltered) return undefined;
  const forEach = sql.replaceAll(literal(cell), "plumbline_label");
  const labels = `SELECT DISTINCT ${identifier(column)} AS plumbline_label FROM ${identifier(table)}`;
  return `SELECT (count(*) FILTER (other > own) + 1) * sign(count(own)), count(other) FROM (SELECT (${forEach}) AS other FROM (${labels})), (SELECT (${sql}) AS own)`;
}

/** Whether a figure is a cell of the row, as the highest of a column is. */
function ownerQuery({ sql, fact }: Ran, { table, column, cell }: Named): string | undefined {
  const read = fact.uses.find(({ as, place }) => as !== "filter" && place?.table === table)?.place;
  if (!read) return undefined;
  return `SELECT count(*) FROM ${identifier(table)} WHERE ${identifier(column)} = ${literal(cell)} AND ${identifier(read.column)} = (${sql})`;
}

function shareQuery({ table, column, cell }: Named): string {
  return `SELECT count(*) FILTER (${identifier(column)} = ${literal(cell)}) / greatest(count(*), 1) FROM ${identifier(table)}`;
}

async function numbersOf(sql: string, known: CitedTables): Promise<number[] | undefined> {
  try {
    const { columns, rows } = await runBoxed(await openQuery(sql, known), 1, known);
    return columns.map(({ name }) => Number(rows[0]?.[name] ?? 0));
  } catch (error) {
    known.job.signal.throwIfAborted();
    if (error instanceof Problem) return undefined;
    throw error;
  }
}

const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });
const ENDINGS: Record<string, string> = { one: "st", two: "nd", few: "rd" };

function ordinal(place: number): string {
  return `${place}${ENDINGS[ORDINALS.select(place)] ?? "th"}`;
}
