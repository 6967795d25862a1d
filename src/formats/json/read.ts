import { Tokenizer, TokenParser, TokenType } from "@streamparser/json";
import { isRecord } from "../../base/json.ts";
import { messageOf } from "../../base/problem.ts";
import { isGeoJson } from "../../geometry/geojson.ts";
import type { Reading } from "../../wire/reading.ts";
import { decode } from "../reading/decode.ts";
import { Features } from "../reading/features.ts";
import { Stage, type TextJob } from "../reading/stage.ts";
import type { Table } from "../reading/table.ts";
import { contentsOf } from "./documents.ts";
import { addItem, declaredCrs, declaredTypes, isFeature } from "./records.ts";

const MAX_NESTING = 64;
/** Stands before each text of a JSON sequence (RFC 7464). */
const RECORD_SEPARATOR = "\u001e";

/** Gathers a list's items: records and features, or lists, which are the rows of a grid. */
class Items {
  readonly #features: Features;
  readonly #lines: Stage;
  readonly #numeric = new Set<number>();

  constructor(folder: string) {
    this.#features = new Features(folder, { typed: true });
    this.#lines = new Stage(folder);
  }

  get rows(): number {
    return this.#features.rows + this.#lines.rows;
  }

  add(item: unknown): void {
    if (Array.isArray(item) && this.#features.rows === 0) this.#addLine(item);
    else addItem(this.#features, item);
  }

  #addLine(item: unknown[]): void {
    const cells = item.map((cell, column) => {
      if (typeof cell === "number") this.#numeric.add(column);
      return typeof cell === "object" && cell ? JSON.stringify(cell) : cell?.toString();
    });
    this.#lines.addLine(this.#lines.rows + 1, cells);
  }

  finish(part?: string): Table {
    if (this.#lines.rows && this.#features.rows)
      throw new Error("Its list holds both lists and records. Keep one kind.");
    const table = this.#lines.rows
      ? this.#lines.finish({ numeric: [...this.#numeric] })
      : this.#features.finish();
    return { ...table, part };
  }
}

/** GeoJSON, Esri JSON, TopoJSON, or a table in any usual layout; one document or a sequence. */
export async function parseJsonFile(job: TextJob): Promise<Table[]> {
  const items = new Items(job.folder);
  let crs: string | undefined;
  let types: Reading["types"];
  let isPartial = false;
  let rowsBefore = 0;
  /** The last plain record, which may hold the table if it turns out to be the only one. */
  let held: Record<string, unknown> | undefined;

  const parser = new TokenParser({ paths: ["$", "$.*", "$.features.*"], separator: "" });
  parser.onValue = ({ value, parent, stack }) => {
    if (Array.isArray(parent) && (stack.length === 1 || isFeature(value))) {
      items.add(value);
      parent.pop();
    }
    if (stack.length > 0 || !isRecord(value)) return;
    const isCollection = items.rows > rowsBefore || value.type === "FeatureCollection";
    if (isCollection || isGeoJson(value) || value.type === "Topology") crs ??= declaredCrs(value);
    types ??= declaredTypes(value);
    isPartial ||= [value, value.properties].some(
      (one) => isRecord(one) && one.exceededTransferLimit,
    );
    if (held) items.add(held);
    held = isCollection ? undefined : value;
    if (isCollection && Array.isArray(value.features))
      for (const item of value.features) items.add(item);
    rowsBefore = items.rows;
  };
  await feed(parser, job);

  if (held && items.rows === 0 && !isGeoJson(held)) {
    return contentsOf(held).map(({ items: list, part, note }) => {
      const inner = new Items(job.folder);
      for (const item of list) inner.add(item);
      const table = inner.finish(part);
      return { ...table, crs, notes: [...(note ? [note] : []), ...table.notes] };
    });
  }
  if (held) items.add(held);
  const table = items.finish();
  if (isPartial)
    table.doubts.push("The service that wrote this file says that it holds only some of the rows.");
  return [{ ...table, crs, types }];
}

/** Keeps the digits of an id that is too long for a JavaScript number. */
class ExactTokenizer extends Tokenizer {
  protected override parseNumber(text: string): number {
    return /^-?\d{16,}$/.test(text) ? (text as unknown as number) : Number(text);
  }
}

async function feed(parser: TokenParser, { file, encoding }: TextJob): Promise<void> {
  const tokenizer = new ExactTokenizer();
  let depth = 0;
  let offset = 0;
  tokenizer.onToken = (found) => {
    const { token } = found;
    offset = found.offset;
    if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) depth--;
    if (token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) depth++;
    if (depth > MAX_NESTING) throw new Error(`It nests more than ${MAX_NESTING} levels deep.`);
    parser.write(found);
  };
  try {
    for await (const chunk of decode(file, encoding))
      tokenizer.write(chunk.replaceAll(RECORD_SEPARATOR, " "));
  } catch (error) {
    const found = /^Unexpected [A-Z_ (]*(".*?")/.exec(messageOf(error))?.[1];
    if (!found) throw error;
    const fault = /^"[NI]"$/.test(found)
      ? "NaN and Infinity must be written as null"
      : `${found} is out of place`;
    throw new Error(`It is not valid JSON: ${fault}, near byte ${offset}.`);
  }
  if (depth > 0)
    throw new Error("The JSON stops before its end. The file may have been cut short.");
}
