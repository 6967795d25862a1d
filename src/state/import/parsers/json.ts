import { Tokenizer, TokenParser, TokenType } from "@streamparser/json";
import { isRecord } from "../../../base/json.ts";
import { messageOf } from "../../../base/problem.ts";
import type { Table } from "../table.ts";
import { decode } from "./decode.ts";
import { Features } from "./features.ts";
import type { ParseJob } from "./stage.ts";

const LISTS = ["features", "data", "rows", "records", "results"];
const MOST_NESTING = 64;

/** Keeps the digits of an id that is too long for a JavaScript number. */
class ExactTokenizer extends Tokenizer {
  protected override parseNumber(text: string): number {
    return /^-?\d{16,}$/.test(text) ? (text as unknown as number) : Number(text);
  }
}

/** GeoJSON of any type, a list of records, or one of either on each line. */
export async function parseJsonFile(job: ParseJob): Promise<Table[]> {
  const features = new Features(job, { typed: true });
  let crs: string | undefined;
  let rowsBefore = 0;

  function add(item: unknown): void {
    if (!isRecord(item)) {
      features.add({ value: item });
    } else if (
      /^feature$/i.test(String(item.type)) ||
      ("geometry" in item && "properties" in item)
    ) {
      const properties = isRecord(item.properties) ? item.properties : {};
      features.add({ id: item.id ?? undefined, ...properties }, item.geometry ?? null);
    } else if ("type" in item && ("coordinates" in item || "geometries" in item)) {
      features.add({}, item);
    } else if (isRecord(item.geometry)) {
      const { geometry, ...properties } = item;
      features.add(properties, geometry);
    } else {
      features.add(item);
    }
  }

  const paths = ["$", "$.*", ...LISTS.map((key) => `$.${key}.*`)];
  const parser = new TokenParser({ paths, separator: "" });
  parser.onValue = ({ value, parent, stack }) => {
    if (Array.isArray(parent) && (stack.length === 1 || isRecord(value))) {
      add(value);
      parent.pop();
    } else if (stack.length === 0) {
      if (isRecord(value)) {
        if (value.type === "Topology") throw new Error("It is TopoJSON. Save it as GeoJSON.");
        crs ??= declaredCrs(value.crs);
        if (features.rows === rowsBefore && !Array.isArray(value.features)) add(value);
      }
      rowsBefore = features.rows;
    }
  };
  const tokenizer = new ExactTokenizer();
  let depth = 0;
  let offset = 0;
  tokenizer.onToken = (found) => {
    const { token } = found;
    offset = found.offset;
    if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) depth--;
    if (token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) depth++;
    if (depth > MOST_NESTING) throw new Error(`It nests more than ${MOST_NESTING} levels deep.`);
    parser.write(found);
  };

  try {
    for await (const chunk of decode(job.file, job.reading.encoding).chunks) tokenizer.write(chunk);
    tokenizer.end();
  } catch (error) {
    const found = /^Unexpected (.*?)( at | in state|$)/.exec(messageOf(error))?.[1];
    if (found === '"N"' || found === '"I"')
      throw new Error(`JSON has no NaN or Infinity, near byte ${offset}. Write null there.`);
    if (found)
      throw new Error(`It is not valid JSON: ${found} is out of place, near byte ${offset}.`);
    if (!/^Tokenizer ended/.test(messageOf(error))) throw error;
    depth = 1;
  }
  if (depth > 0)
    throw new Error("The JSON stops before its end. The file may have been cut short.");
  return [{ ...features.finish(), crs }];
}

/** GeoJSON's 2008 edition let a file name its CRS, and GIS programs still do. */
function declaredCrs(crs: unknown): string | undefined {
  const name = isRecord(crs) && isRecord(crs.properties) ? crs.properties.name : undefined;
  return typeof name === "string"
    ? name.replace(/^urn:ogc:def:crs:(\w+):[\d.]*:/i, "$1:")
    : undefined;
}
