import { isRecord, parseJson } from "../base/json.ts";
import { HANDLE_PREFIX } from "../wire/values.ts";
import { HANDLE_KEYWORD, type JsonSchema } from "./tool.ts";

const ABSENT = /^(none|null|undefined|)$/i;

export function asSchema(schema: unknown): JsonSchema {
  return isRecord(schema) ? schema : {};
}

/** The JSON types that a schema allows; none when it allows anything. */
export function typesOf(schema: JsonSchema): string[] {
  const choices = schema.anyOf ?? schema.oneOf;
  return choices ? choices.flatMap(typesOf) : [schema.type ?? []].flat();
}

/** The alternative of a union that describes `value`, or else the schema itself. */
export function branchFor(schema: JsonSchema, value: unknown): JsonSchema {
  const choices = schema.anyOf ?? schema.oneOf ?? [];
  return choices.find((choice) => allows(typesOf(choice), value)) ?? schema;
}

/**
 * Mends the ways in which models garble a right answer: "None" for an absent value, JSON, numbers
 * and booleans in quotes, one item for a list. What is still wrong is left for validation.
 */
export function readLeniently(given: unknown, schema: JsonSchema): unknown {
  if (typeof given === "string" && given.startsWith(HANDLE_PREFIX) && !takesHandles(schema)) {
    return given;
  }
  const value = coerce(given, typesOf(schema));
  const branch = branchFor(schema, value);
  if (Array.isArray(value)) return value.map((item) => readLeniently(item, asSchema(branch.items)));
  if (typeof value === "string") return matchOption(value, branch);
  if (!isRecord(value) || !branch.properties) return value;

  const entries = Object.entries(value).flatMap(([name, item]) => {
    const property = asSchema(branch.properties?.[name]);
    const meansAbsent =
      item === null
        ? !typesOf(property).includes("null")
        : typeof item === "string" && ABSENT.test(item.trim()) && !isOption(item, property);
    if (meansAbsent && !branch.required?.includes(name)) return [];
    return [[name, readLeniently(item, property)]];
  });
  return Object.fromEntries(entries);
}

/** A lone handle stands for the whole list, unless the list is itself one of handles. */
function takesHandles(schema: JsonSchema): boolean {
  return HANDLE_KEYWORD in asSchema(branchFor(schema, []).items);
}

function coerce(value: unknown, types: string[]): unknown {
  if (types.length === 0 || value === null || allows(types, value)) return value;
  if (typeof value === "string") {
    const parsed = parseJson(/^\s*(true|false)\s*$/i.test(value) ? value.toLowerCase() : value);
    if (parsed !== undefined && allows(types, parsed)) return parsed;
    if (types.includes("array") && /^[\d\s.,+-]+$/.test(value)) return value.split(",");
    if (allows(types, 0) && value.trim() && Number.isFinite(Number(value))) return Number(value);
  } else if (typeof value !== "object" && types.includes("string")) {
    return String(value);
  }
  return types.includes("array") ? [value] : value;
}

function allows(types: string[], value: unknown): boolean {
  if (value === null) return types.includes("null");
  if (Array.isArray(value)) return types.includes("array");
  return types.includes(typeof value) || (typeof value === "number" && types.includes("integer"));
}

function isOption(text: string, schema: JsonSchema): boolean {
  return branchFor(schema, text).enum?.includes(text) ?? false;
}

/** "False color" is `false_color`. */
function matchOption(text: string, schema: JsonSchema): unknown {
  const fold = (option: unknown) =>
    String(option)
      .toLowerCase()
      .replace(/[\s_-]+/g, "");
  if (isOption(text, schema)) return text;
  return schema.enum?.find((option) => fold(option) === fold(text)) ?? text;
}
