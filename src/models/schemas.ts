import { isRecord } from "../base/json.ts";

type Schema = Record<string, unknown>;

/** References can multiply each other, so a schema is followed only this far. */
const MAX_DEPTH = 12;
const MAX_NODES = 2000;

const KEPT = new Set([
  ...["type", "description", "enum", "default", "format", "pattern"],
  ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"],
  ...["minLength", "maxLength", "minItems", "maxItems"],
]);

/**
 * A tool's schema in the subset that every provider accepts: an object at the root, `items` on
 * arrays, and no references, tuples or intersections. It may allow more than the original, never
 * less; the tool still checks its own arguments.
 */
export function portableSchema(root: Schema): Schema {
  let nodes = 0;

  function rewrite(given: unknown, within: unknown[]): Schema {
    if (!isRecord(given) || within.length > MAX_DEPTH || ++nodes > MAX_NODES) return {};
    if (within.includes(given)) return given.type === "object" ? { type: "object" } : {};
    const inner = (schema: unknown) => rewrite(schema, [...within, given]);

    const own = Object.fromEntries(Object.entries(given).filter(([key]) => KEPT.has(key)));
    if ("const" in given) own.enum = [given.const];
    for (const bound of ["exclusiveMinimum", "exclusiveMaximum"]) {
      if (typeof own[bound] === "boolean") delete own[bound];
    }
    if (Array.isArray(given.required)) own.required = given.required;
    if (isRecord(given.properties)) own.properties = mapValues(given.properties, inner);
    if (isRecord(given.additionalProperties)) {
      own.additionalProperties = inner(given.additionalProperties);
    }
    if ([given.type].flat().includes("array")) Object.assign(own, arrayParts(given, inner));
    const options = listOf(given.anyOf ?? given.oneOf);
    if (options.length) own.anyOf = options.map(inner);

    const referred = typeof given.$ref === "string" ? [resolve(given.$ref, root)] : [];
    return [...[...referred, ...listOf(given.allOf)].map(inner), own].reduce(intersect);
  }

  const { properties = {}, required, description } = flatten(rewrite(root, []));
  const names = listOf(required).filter((name) => Object.hasOwn(recordOf(properties), `${name}`));
  return { type: "object", description, properties, ...(names.length > 0 && { required: names }) };
}

/** Repeats in words the keywords that Ollama drops before the model sees a schema. */
export function spellOutLimits(schema: Schema): Schema {
  const limits = ["default", "minimum", "maximum", "minItems", "maxItems"]
    .filter((key) => key in schema && Math.abs(Number(schema[key])) !== Number.MAX_SAFE_INTEGER)
    .map((key) => `${key} ${JSON.stringify(schema[key])}`);
  const description = `${schema.description ?? ""} (${limits.join(", ")})`.trim();
  const { properties } = schema;
  return {
    ...schema,
    ...(limits.length > 0 && { description }),
    ...(isRecord(properties) && {
      properties: mapValues(properties, (each) => spellOutLimits(recordOf(each))),
    }),
  };
}

function arrayParts(array: Schema, rewrite: (schema: unknown) => Schema): Schema {
  const positions = listOf(array.prefixItems ?? array.items);
  if (!positions.length) return { items: rewrite(array.items) };
  const rest = [array.items, array.additionalItems].filter(isRecord);
  const length = rest.length ? {} : { minItems: positions.length, maxItems: positions.length };
  return { items: union([...positions, ...rest].map(rewrite)), ...length };
}

/** A union of objects as one object, which requires only what every option requires. */
function flatten({ anyOf, ...common }: Schema): Schema {
  const options = listOf(anyOf).map((option) => flatten(recordOf(option)));
  if (!options.length) return common;
  const variants = new Map<string, Schema[]>();
  for (const [name, schema] of options.flatMap((each) =>
    Object.entries(recordOf(each.properties)),
  )) {
    variants.set(name, [...(variants.get(name) ?? []), recordOf(schema)]);
  }
  const properties = mapValues(Object.fromEntries(variants), union);
  const required = options
    .map((option) => listOf(option.required))
    .reduce((left, right) => left.filter((name) => right.includes(name)));
  return intersect({ properties, required }, common);
}

function union(schemas: Schema[]): Schema {
  const distinct = [...new Map(schemas.map((each) => [JSON.stringify(each), each])).values()];
  return distinct.length === 1 ? { ...distinct[0] } : { anyOf: distinct };
}

function intersect(left: Schema, right: Schema): Schema {
  const both = { ...left, ...right };
  if (left.properties) both.properties = { ...left.properties, ...recordOf(right.properties) };
  if (left.required) {
    both.required = [...new Set([...listOf(left.required), ...listOf(right.required)])];
  }
  return both;
}

/** Follows a JSON pointer inside the schema. Another document's schema allows anything. */
function resolve(reference: string, root: Schema): unknown {
  const [document, ...steps] = reference.split("/");
  if (document !== "#") return undefined;
  return steps.reduce<unknown>(
    (node, step) => Object(node)[step.replaceAll("~1", "/").replaceAll("~0", "~")],
    root,
  );
}

function mapValues<Value>(record: Record<string, Value>, change: (value: Value) => Schema): Schema {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const recordOf = (value: unknown): Schema => (isRecord(value) ? value : {});
