import { count } from "../base/text.ts";
import { constantOf, node, nodes } from "../duckdb/parse.ts";
import { identifier } from "../duckdb/sql.ts";
import { findColumn, typeOf } from "../duckdb/stored-table.ts";
import { cellsAmong, mentionsOf, phrasesOf } from "./cells.ts";
import type { Place } from "./facts.ts";
import { rowsQuery } from "./rows.ts";
import { type Ran, runBoxed } from "./run.ts";
import { type CitedTables, once } from "./tables.ts";

const keyOf = (place: Place) => JSON.stringify(place);

/** Looks past a citation's value, at the labels that it filters on and the cells that it skips. */
export class Probes {
  readonly #known: CitedTables;
  readonly #text: string;
  /** The phrases of the text, and every label that one of its citations seeks. */
  readonly #sought: string[];
  readonly #cells = new Map<string, Promise<string[] | undefined>>();
  readonly #gaps = new Map<string, Promise<{ empty: number; total: number }>>();

  constructor(known: CitedTables, text: string, results: Ran[]) {
    this.#known = known;
    this.#text = text;
    const labels = results.flatMap(labelsOf).map(({ label }) => label);
    this.#sought = labels.length > 0 ? [...phrasesOf(text), ...labels] : [];
  }

  /**
   * Whether the words from `from` to `to` name another row than the one cited. If they name none,
   * `namedAt` is where the words after them do, as in "5 in Arvik and 7 in Belmar".
   */
  async otherRow(
    ran: Ran,
    from: number,
    to: number,
  ): Promise<{ other?: string; namedAt?: number }> {
    const own = rowLabelsOf(ran);
    let namedAt: number | undefined;
    for (const { place } of own) {
      const labels = own
        .filter((each) => keyOf(each.place) === keyOf(place))
        .map(({ label }) => label);
      const mentions = mentionsOf((await this.#cellsOf(place)) ?? [], this.#text);
      const near = mentions.filter(({ end }) => end > from && end <= to);
      if (near.some(({ cell }) => labels.includes(cell))) continue;
      if (near[0]) return { other: near[0].cell };
      const [next] = mentions.filter(({ start }) => start >= to).sort((a, b) => a.start - b.start);
      if (next && labels.includes(next.cell)) namedAt = next.end;
    }
    return { namedAt };
  }

  /** The citation's own doubts, beside those that its tables carry. */
  async doubts(ran: Ran): Promise<string[]> {
    const doubts = [...ran.doubts];
    for (const { place, label } of labelsOf(ran)) {
      const cells = await this.#cellsOf(place);
      if (cells && !cells.includes(label))
        doubts.push(`No row of ${place.table} has “${label}” as its ${place.column}.`);
    }
    for (const { as, place, value } of ran.fact.uses) {
      if (as === "limit" && ran.fact.kind === "count" && value === ran.value && value !== 1)
        doubts.push(`The rows were cut to ${value} before they were counted.`);
      if (as !== "aggregate" || !place || !ran.tables.some(({ name }) => name === place.table))
        continue;
      const { empty, total } = await this.#gapsOf(ran, place);
      if (empty > 0)
        doubts.push(
          `${place.column} is empty in ${empty.toLocaleString("en-US")} of the ${count(total, "row")} behind this.`,
        );
    }
    return [...new Set(doubts)];
  }

  /** Undefined for a column that is not text, or a table that retention has removed. */
  #cellsOf(place: Place): Promise<string[] | undefined> {
    return once(this.#cells, keyOf(place), async () => {
      const table = await this.#known.open(place.table).catch(() => undefined);
      if (!table || typeOf(findColumn(table, place.column)) !== "text") return undefined;
      return cellsAmong(this.#sought, table, [place.column], this.#known);
    });
  }

  async #gapsOf(ran: Ran, { table, column }: Place) {
    const gapsIn = (rows: string) => {
      const sql = `SELECT count(*) - count(${identifier(column)}) AS empty, count(*) AS total FROM (${rows})`;
      return once(this.#gaps, sql, async () => {
        const [row] = (await runBoxed({ ...ran, sql }, 1, this.#known)).rows;
        return { empty: Number(row?.empty), total: Number(row?.total) };
      });
    };
    const inTable = await gapsIn(`FROM ${identifier(table)}`);
    const isNarrowed = ran.tree.where_clause && inTable.empty > 0;
    const chosen = isNarrowed ? await rowsQuery(ran, this.#known) : undefined;
    return chosen ? gapsIn(chosen).catch(() => inTable) : inTable;
  }
}

function labelsOf({ fact }: Ran) {
  return fact.uses.flatMap(({ as, place, value, ...rest }) =>
    as === "filter" && place && typeof value === "string" && value
      ? [{ ...rest, place, label: value }]
      : [],
  );
}

/** In `grade = 'low' FROM t WHERE name = 'Arvik'`, one label picks the row and one is said of it. */
function rowLabelsOf(ran: Ran) {
  const own = labelsOf(ran).filter(({ isMatch, isInherited }) => isMatch && !isInherited);
  const [shown] = nodes(ran.tree.select_list);
  const picking = own.filter(({ label }) => label !== constantOf(node(shown?.right)));
  return picking.length > 0 ? picking : own;
}
