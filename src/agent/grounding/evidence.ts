import type { Message } from "@ag-ui/core";
import { isRecord } from "../../base/json.ts";
import { Problem } from "../../base/problem.ts";
import type { Engine } from "../../duckdb/engine.ts";
import { parseSql, type SqlNode } from "../../duckdb/parse.ts";
import { callsIn } from "../../transcript/calls.ts";
import type { Value } from "../../wire/values.ts";
import { type Figure, findFigures } from "./figures.ts";
import { keywords } from "./words.ts";
import { type Authorship, authorshipOf } from "./written.ts";

/** What a result is about, by its lineage. An answer that names another place or radius means another result. */
export interface Subject {
  words: Set<string>;
  places: string[];
  radiusMeters?: number;
  /** A later turn asked the same with another limit, and found `rows`. Only this one had the words `dropped`. */
  replacedBy?: { rows: number; dropped: Set<string> };
}

export interface Call {
  id: string;
  tool: string;
  arguments: Record<string, unknown>;
  /** The tool's own words, without handles and previews. */
  said: string;
  isThisTurn: boolean;
  /** Short names of what it read and stored. */
  inputs: string[];
  outputs: string[];
}

/** The thread as the checker sees it, before any rows are read. */
export class Evidence {
  /** What the user has said, oldest first. */
  readonly questions: string[];
  readonly askedFigures: { figure: Figure; question: string }[];
  /** Newest first, like `values`. A model's readings are not among them. */
  readonly calls: Call[];
  readonly values: Value[];
  readonly #byName: Map<string, Value>;
  readonly #engine: Engine;
  readonly #usesModel: (tool: string) => boolean;
  readonly #authorships = new Map<string, Promise<Authorship>>();

  constructor(
    engine: Engine,
    turns: Message[][],
    values: Value[],
    usesModel: (tool: string) => boolean,
  ) {
    this.#engine = engine;
    this.#usesModel = usesModel;
    this.questions = turns.map(([asked]) => String(asked?.content ?? ""));
    // A command's numbers are arguments, and count as a model's would.
    this.askedFigures = this.questions
      .filter((question) => !question.startsWith("/"))
      .flatMap((question) => findFigures(question).map((figure) => ({ figure, question })));
    this.calls = turns
      .flatMap((messages, index) => callsOf(messages, index === turns.length - 1))
      .filter(({ tool }) => !usesModel(tool))
      .reverse();
    this.values = values.filter(({ hash, tool }) => hash && !usesModel(tool)).reverse();
    this.#byName = new Map(values.map((value) => [value.name, value]));
  }

  /** These values and all that they were made from, nearest first. */
  lineage(names: string[]): Value[] {
    const found = new Set(names.flatMap((name) => this.#byName.get(name) ?? []));
    for (const { origin } of found) {
      for (const input of origin.inputs) {
        const value = this.#byName.get(input);
        if (value) found.add(value);
      }
    }
    return [...found];
  }

  subjectOf(names: string[]): Subject {
    const lineage = this.lineage(names);
    const described = lineage.flatMap(
      ({ name, title, tool, origin: { arguments: given, inputs } }, index) =>
        // What a search was for describes its own result, not a table filtered from it.
        index < names.length
          ? [name, title, given.category, given.name, given.type]
          : [given.category, ...(inputs.length === 0 && tool !== "get_place" ? [name] : [])],
    );
    const radii = lineage.flatMap((value) => radiusOf(value) ?? []);
    const isNarrowed = lineage.some(({ origin }) =>
      /_m\b/.test(String(origin.arguments.sql ?? "")),
    );
    return {
      words: new Set(described.flatMap((text) => (typeof text === "string" ? keywords(text) : []))),
      places: lineage.flatMap(({ tool, title }) => (tool === "get_place" && title ? title : [])),
      radiusMeters: radii.length === 1 && !isNarrowed ? radii[0] : undefined,
      replacedBy: lineage[0] && this.#replacement(lineage[0]),
    };
  }

  #replacement(value: Value): Subject["replacedBy"] {
    const roots = ({ name }: Value) =>
      this.lineage([name])
        .flatMap((each) => (each.origin.inputs.length === 0 ? (each.title ?? []) : []))
        .join();
    const isRedone = (other: Value) =>
      other.turn > value.turn &&
      other.key === value.key &&
      !other.origin.inputs.includes(value.name) &&
      other.origin.arguments.category === value.origin.arguments.category &&
      columnsOf(value).every((column) => columnsOf(other).includes(column)) &&
      roots(other) === roots(value);
    const newer = value.origin.type === "call" ? this.values.find(isRedone) : undefined;
    if (!newer?.table) return undefined;
    const wordsOf = ({ origin }: Value) => keywords(Object.values(origin.arguments).join(" "));
    const kept = wordsOf(newer);
    return {
      rows: newer.table.rows,
      dropped: new Set(wordsOf(value).filter((word) => !kept.includes(word))),
    };
  }

  /** Which of a table's columns a model typed rather than looked up. */
  authorship(value: Value): Promise<Authorship> {
    const known = this.#authorships.get(value.name) ?? this.#workOutAuthorship(value);
    this.#authorships.set(value.name, known);
    return known;
  }

  async #workOutAuthorship(value: Value): Promise<Authorship> {
    const columns = columnsOf(value);
    const { sql, ...given } = value.origin.arguments;
    if (
      this.#usesModel(value.tool) ||
      (value.origin.type === "call" && holdsRecords(given) && !sql)
    ) {
      return { writtenColumns: new Set(columns), isInvented: true };
    }
    const inputs = await Promise.all(
      value.origin.inputs
        .flatMap((name) => this.#byName.get(name) ?? [])
        .map(async (input) => ({
          ...(await this.authorship(input)),
          name: input.name,
          columns: columnsOf(input),
        })),
    );
    const tree = typeof sql === "string" && (await this.#parse(sql));
    if (tree) {
      return authorshipOf(tree, columns, {
        table: (name) => inputs.find((input) => input.name === name),
        isUsers: (number) =>
          this.askedFigures.some(({ figure }) =>
            figure.readings.some((reading) => reading.value === number),
          ),
      });
    }
    // Other tools carry columns over, perhaps as `sum_renters`.
    const carried = inputs.flatMap(({ writtenColumns }) => [...writtenColumns]);
    const written = columns.filter((column) =>
      carried.some((name) => `_${column}_`.includes(`_${name}_`)),
    );
    return { writtenColumns: new Set(written), isInvented: false };
  }

  /** An outside tool's `sql` may be another dialect. */
  #parse(sql: string): Promise<SqlNode | undefined> {
    return parseSql(this.#engine, sql.replaceAll("@state:", "")).catch((error) => {
      // Any other fault must not let typed numbers pass as data.
      if (error instanceof Problem) return undefined;
      throw error;
    });
  }
}

/** Of a search area, in metres. */
export function radiusOf({ tool, origin }: Value): number | undefined {
  return tool === "get_search_area" ? Number(origin.arguments.buffer_km ?? 0.25) * 1000 : undefined;
}

function columnsOf({ table }: Value): string[] {
  return (table?.columns ?? []).map(({ name }) => name.toLowerCase());
}

/** Whether rows were typed into an argument. */
function holdsRecords(given: unknown): boolean {
  if (Array.isArray(given)) return given.some((item) => typeof item === "object");
  return isRecord(given) && Object.values(given).some(holdsRecords);
}

function callsOf(messages: Message[], isThisTurn: boolean): Call[] {
  return callsIn(messages).map(({ id, tool, arguments: given, message = "", read, made }) => ({
    id,
    tool,
    arguments: given,
    said: message,
    isThisTurn,
    inputs: read,
    outputs: Object.values(made),
  }));
}
