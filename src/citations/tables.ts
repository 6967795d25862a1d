import { isRecord } from "../base/json.ts";
import { cut } from "../base/text.ts";
import { describeTable, type Job, recordsToParquet } from "../duckdb/parquet.ts";
import { invalidQuery, names, parseSql } from "../duckdb/parse.ts";
import { type StoredTable, storedTable } from "../duckdb/stored-table.ts";
import { BUILT_IN } from "../sources/gazetteer/catalog.ts";
import type { ThreadValues } from "../state/values.ts";
import type { ToolServices } from "../tools/services.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import { HANDLE_PREFIX, type Source, type Value } from "../wire/values.ts";
import { DATA, either, type Fact, type Relation, TYPED, usesOf } from "./facts.ts";
import { relationOf } from "./written.ts";

export interface CitationJob extends Required<Job> {
  services: Pick<ToolServices, "catalog">;
  values: ThreadValues;
  toolbox: Toolbox;
}

export interface CitedTable extends StoredTable {
  relation: Relation;
  /** The value and all that it was made from. Empty for a built-in table. */
  lineage: Value[];
  sources: Source[];
  doubts: string[];
}

type Made = Pick<CitedTable, "relation" | "lineage">;

const OUTSIDE: Relation = { columns: [], rest: DATA, hasData: true, uses: [] };

/** The tables that citations can name, each opened once. */
export class CitedTables {
  readonly job: CitationJob;
  readonly #opened = new Map<string, Promise<CitedTable>>();
  readonly #read = new Map<string, Promise<Made | undefined>>();

  constructor(job: CitationJob) {
    this.job = job;
  }

  open(name: string): Promise<CitedTable> {
    return once(this.#opened, name, async () => {
      const { services, values } = this.job;
      const read = await this.#lineageOf(name);
      const value = read?.lineage[0];
      if (read && value?.table)
        return { ...(await storedTable(values, value)), ...read, ...carriedBy(value) };
      const builtIn =
        name in BUILT_IN && services.catalog.sources.find((each) => each.name === name);
      const opened = !value && builtIn ? await builtIn.open(this.job) : undefined;
      const file = value
        ? await this.#oneRow(value)
        : opened && "file" in opened.table && opened.table.file;
      if (!file) throw invalidQuery(`${cut(name, 80)} is no stored or built-in table.`);
      const { facts } = await describeTable(file, this.job);
      const labels = facts.columns.map((column) => column.name);
      const relation = stored(name, labels, read?.relation ?? OUTSIDE);
      return {
        ...facts,
        ...carriedBy(value, opened?.source),
        name: value?.name ?? name,
        file,
        relation,
        lineage: read?.lineage ?? [],
      };
    });
  }

  /** A document's fields, or an image's facts. Anything else is the one cell `value`. */
  async #oneRow(value: Value): Promise<string> {
    const { details, ...facts } = value.image ?? {};
    const content = value.image ? { ...details, ...facts } : await this.job.values.read(value);
    const field = value.key.split("/").at(-1) ?? "value";
    const row = isRecord(content) ? content : { value: content, [field]: content };
    return recordsToParquet([row], this.job);
  }

  /** Values never change, so what a column is can be read from the queries that made it. */
  #lineageOf(name: string, fetched?: Map<string, Value>): Promise<Made | undefined> {
    return once(this.#read, name, async () => {
      const { values } = this.job;
      const known =
        fetched ?? new Map((await values.withInputs([name])).map((each) => [each.name, each]));
      const value = known.get(name) ?? (await values.library.copyOf(name));
      if (!value) return undefined;
      const read = await Promise.all(
        value.origin.inputs.map((input) => this.#lineageOf(input, known)),
      );
      const inputs = read.flatMap((input) => input ?? []);
      const lineage = [...new Set([value, ...inputs.flatMap((input) => input.lineage)])];
      const labels = value.table?.columns.map((column) => column.name);
      const made = await this.#madeBy(value, inputs);
      return { lineage, relation: labels ? stored(value.name, labels, made) : made };
    });
  }

  async #madeBy(value: Value, inputs: Made[]): Promise<Relation> {
    const { origin, role, tool } = value;
    const { sql, ...given } = origin.arguments;
    if (origin.type === "library") return keptRelation(given.typed);
    const isReading = origin.type === "call" && this.job.toolbox.find(tool)?.tool.usesModel;
    if (isReading || role === "chart" || (origin.type === "call" && !sql && holdsRecords(given)))
      return { columns: [], rest: TYPED, hasData: false, uses: [] };

    const inputOf = (handle: string) =>
      inputs.find(({ lineage: [input] }) => input?.name === handle.toLowerCase()) ??
      inputs.findLast(({ lineage: [input] }) => `/${input?.key}`.endsWith(`/${handle}`));
    if (typeof sql === "string") {
      const handles = new RegExp(`(['"]?)${HANDLE_PREFIX}([\\p{L}\\p{N}_/-]+)\\1`, "gu");
      const named = sql.replace(
        handles,
        (_all, _quote, handle) => inputOf(handle)?.lineage[0]?.name ?? handle,
      );
      const query = /^\s*\w+\s*$/.test(named) ? `FROM ${named}` : named;
      // Another toolset's `sql` may be in another dialect, and then says nothing of our tables.
      const tree = await parseSql(this.job.engine, query).catch((error) => {
        if (error.kind !== "invalid_query") throw error;
      });
      if (tree) return relationOf(tree, (name) => inputOf(name)?.relation ?? OUTSIDE);
    }
    // A tool hands its inputs' columns on, perhaps with a word before or after their names.
    const relations = inputs.map(({ relation }) => relation);
    const columns = relations.flatMap((relation) => relation.columns);
    const isKept = origin.type === "selection" ? relations.every(({ hasData }) => hasData) : true;
    return { columns, rest: DATA, hasData: isKept, uses: usesOf(relations) };
  }
}

/** What a model typed is no more data for having been kept. */
function keptRelation(typed: unknown): Relation {
  const labels = names(typed);
  if (labels.includes("*")) return { columns: [], rest: TYPED, hasData: false, uses: [] };
  return { ...OUTSIDE, columns: labels.map((label) => ({ ...TYPED, label })) };
}

/** A built-in table's note says how old and how coarse it is. */
function carriedBy(
  value: Value | undefined,
  builtIn?: Source,
): Pick<CitedTable, "sources" | "doubts"> {
  if (value) return { sources: value.origin.sources, doubts: value.origin.doubts };
  return { sources: builtIn ? [builtIn] : [], doubts: builtIn?.note ? [builtIn.note] : [] };
}

/** A relation as the table that it was stored as. */
function stored(table: string, labels: string[], made: Relation): Relation {
  const inherit = ({ uses }: Pick<Fact, "uses">) =>
    uses.map((use) => ({ ...use, isInherited: true }));
  const columns = labels.map((column, at) => {
    const label = column.toLowerCase();
    const isPart = (other: string) => !other || `_${label}_`.includes(`_${other}_`);
    const related = made.columns.filter(
      (other) => isPart(other.label) && (other.label || /\W/.test(label)),
    );
    const unsure = related.filter(
      ({ readsData, isTyped, kind }) => !readsData || isTyped || kind !== "cell",
    );
    const fact =
      (made.rest ? made.columns.find((other) => other.label === label) : made.columns[at]) ??
      (unsure.length > 0 ? either(unsure) : (made.rest ?? TYPED));
    const kind = fact.kind === "cell" ? fact.kind : "worked";
    return { ...fact, kind, label, place: { table, column }, uses: inherit(fact) } as const;
  });
  return { columns, hasData: made.hasData, uses: inherit(made) };
}

/** Whether rows were typed into an argument. */
export function holdsRecords(given: unknown): boolean {
  if (Array.isArray(given)) return given.some((item) => typeof item === "object");
  return isRecord(given) && Object.values(given).some(holdsRecords);
}

export function once<Item>(known: Map<string, Item>, key: string, make: () => Item): Item {
  if (!known.has(key)) known.set(key, make());
  return known.get(key) as Item;
}
