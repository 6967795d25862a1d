import { Tokenizer, TokenParser, TokenType } from "@streamparser/json";
import { isRecord } from "../../base/json.ts";
import { messageOf } from "../../base/problem.ts";
import { isGeoJson } from "../../geometry/geojson.ts";
import { decode } from "../reading/decode.ts";
import { Features } from "../reading/features.ts";
import type { ParseJob } from "../reading/stage.ts";
import { quoted, someNames, type Table } from "../reading/table.ts";

const MAX_NESTING = 64;

/** GeoJSON of any type, a list of records, or one of either on each line. */
export async function parseJsonFile(job: ParseJob): Promise<Table[]> {
  const features = new Features(job, { typed: true });
  let crs: string | undefined;
  let rowsBefore = 0;
  /** The last plain record, which is an envelope if it turns out to be the only one. */
  let held: Record<string, unknown> | undefined;

  const parser = new TokenParser({ paths: ["$", "$.*", "$.features.*"], separator: "" });
  parser.onValue = ({ value, parent, stack }) => {
    if (Array.isArray(parent) && (stack.length === 1 || isFeature(value))) {
      addItem(features, value);
      parent.pop();
    }
    if (stack.length > 0 || !isRecord(value)) return;
    if (value.type === "Topology") throw new Error("It is TopoJSON. Save it as GeoJSON.");
    crs ??= declaredCrs(value.crs);
    const isCollection = features.rows > rowsBefore || value.type === "FeatureCollection";
    if (held) addItem(features, held);
    held = isCollection ? undefined : value;
    if (isCollection && Array.isArray(value.features))
      for (const item of value.features) addItem(features, item);
    rowsBefore = features.rows;
  };
  await feed(parser, job);

  const notes: string[] = [];
  const lists =
    held && features.rows === 0 && !isGeoJson(held)
      ? Object.entries(held).filter(([, list]) => isRecords(list))
      : [];
  const [[key, list] = []] = lists;
  if (key && lists.length === 1 && isRecords(list)) {
    const others = Object.keys(held ?? {}).filter((other) => other !== key);
    notes.push(
      `Read the list under ${quoted(key)}${others.length ? `, and left out ${someNames(others)}` : ""}.`,
    );
    for (const item of list) addItem(features, item);
  } else if (held) addItem(features, held);
  const table = features.finish();
  return [{ ...table, crs, notes: [...notes, ...table.notes] }];
}

const isRecords = (list: unknown): list is object[] =>
  Array.isArray(list) && list.length > 0 && list.every(isRecord);

const isFeature = (item: unknown): boolean =>
  isRecord(item) && (item.type === "Feature" || ("geometry" in item && "properties" in item));

function addItem(features: Features, item: unknown): void {
  const record = isRecord(item) ? item : { value: item };
  const { geometry, ...others } = record;
  if (isFeature(record)) {
    const properties = isRecord(record.properties) ? record.properties : {};
    features.add({ id: record.id ?? undefined, ...properties }, geometry ?? null);
  } else if (isGeoJson(item)) features.add({}, item);
  else if (isGeoJson(geometry)) features.add(others, geometry);
  else features.add(record);
}

/** Keeps the digits of an id that is too long for a JavaScript number. */
class ExactTokenizer extends Tokenizer {
  protected override parseNumber(text: string): number {
    return /^-?\d{16,}$/.test(text) ? (text as unknown as number) : Number(text);
  }
}

async function feed(parser: TokenParser, { file, reading }: ParseJob): Promise<void> {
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
    for await (const chunk of decode(file, reading.encoding).chunks) tokenizer.write(chunk);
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

/** GeoJSON's 2008 edition let a file name its CRS, and GIS programs still do. */
function declaredCrs(crs: unknown): string | undefined {
  const name = isRecord(crs) && isRecord(crs.properties) ? crs.properties.name : undefined;
  return typeof name === "string"
    ? name.replace(/^urn:ogc:def:crs:(\w+):[\d.]*:/i, "$1:")
    : undefined;
}
