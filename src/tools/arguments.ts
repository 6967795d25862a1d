import { isRecord, nestsDeeperThan, parseJson } from "../base/json.ts";
import { Problem } from "../base/problem.ts";
import { cleanText, count } from "../base/text.ts";
import type { Thread } from "../state/threads.ts";
import type { ThreadValues } from "../state/values.ts";
import { HANDLE_PREFIX, type Value } from "../wire/values.ts";
import { asSchema, branchFor, readLeniently, typesOf } from "./lenient.ts";
import { isOnlyShown } from "./secrets.ts";
import { HANDLE_KEYWORD, type HandleRule, type JsonSchema, type Tool } from "./tool.ts";

const CHOOSING = "Type @ to choose one.";
const MAX_NESTING = 64;
/** A value that takes an ordinary parameter's place has to become JavaScript objects. */
const MAX_INLINE_ROWS = 250_000;
const MAX_INLINE_BYTES = 32e6;

export interface ReadArguments {
  /** What the tool is run with. */
  input: Record<string, unknown>;
  /** What lineage records: every handle as `@state:<short name>`, and a mark for each secret. */
  recorded: Record<string, unknown>;
  /** The values that were passed, by parameter. */
  received: Map<string, Value>;
}

/** Stores content that was sent in a handle's place. Only MCP clients may do that. */
export type StoreLiteral = (literal: unknown, parameter: string) => Promise<Value | undefined>;

/** Reads leniently, resolves handles at any depth, then validates. */
export async function readArguments(
  tool: Tool,
  given: unknown,
  { values, secrets }: Pick<Thread, "values" | "secrets">,
  storeLiteral?: StoreLiteral,
): Promise<ReadArguments> {
  const received = new Map<string, Value>();
  if (nestsDeeperThan(given, MAX_NESTING)) {
    throw new Problem(
      "invalid_arguments",
      `Arguments may nest ${MAX_NESTING} levels deep at most.`,
    );
  }

  async function whatFits({ kinds }: HandleRule): Promise<string> {
    const stored = await values.describeHandles(kinds.length ? kinds : undefined);
    return kinds.join() === "layer" ? `${stored} get_place stores a named place as one.` : stored;
  }

  async function valueFor(item: unknown, rule: HandleRule, path: string): Promise<Value> {
    const kinds = rule.kinds.length ? rule.kinds : undefined;
    if (isHandle(item)) return values.get(item, kinds);
    const named = typeof item === "string" && item.length < 200 && (await values.find(item));
    const literal = typeof item === "string" ? parseJson(item) : item;
    const found = named || (await storeLiteral?.(literal, path));
    if (found) return values.get(found.name, kinds);
    throw new Problem(
      "handle_required",
      `${path} takes the handle of a stored value, not the value itself. ${await whatFits(rule)}`,
      { plain: `${path} must be an earlier result. ${CHOOSING}` },
    );
  }

  /** Gives the argument as the tool gets it, and as it is recorded. */
  async function resolve(
    item: unknown,
    schema: JsonSchema,
    path: string,
  ): Promise<[unknown, unknown]> {
    const branch = branchFor(schema, item);
    const rule = branch[HANDLE_KEYWORD] as HandleRule | undefined;
    const isText = typeof item === "string" && !isHandle(item);
    if (rule ? !(rule.orText && isText) : isHandle(item)) {
      const value = await valueFor(item, rule ?? { kinds: [] }, path);
      received.set(path, value);
      return [rule ? value : await inline(value, schema, values), HANDLE_PREFIX + value.name];
    }
    if (typeof item === "string") {
      const text = cleanText(item);
      const hidden = secrets.hide(text);
      return [isOnlyShown(path) ? hidden : secrets.reveal(text), hidden];
    }
    if (typeof item !== "object" || item === null) return [item, item];

    const input: [string, unknown][] = [];
    const recorded: [string, unknown][] = [];
    for (const [key, child] of Object.entries(item)) {
      const childSchema = asSchema(Array.isArray(item) ? branch.items : branch.properties?.[key]);
      const [forTool, forRecord] = await resolve(child, childSchema, path ? `${path}.${key}` : key);
      input.push([key, forTool]);
      recorded.push([key, forRecord]);
    }
    const rebuild = (entries: [string, unknown][]) =>
      Array.isArray(item) ? entries.map(([, child]) => child) : Object.fromEntries(entries);
    return [rebuild(input), rebuild(recorded)];
  }

  const lenient = readLeniently(given || {}, tool.inputSchema);
  if (!isRecord(lenient)) throw invalid(tool, "The arguments are not a JSON object.");
  refuseUnknown(tool, lenient);
  for (const name of tool.inputSchema.required ?? []) {
    const rule = asSchema(tool.inputSchema.properties?.[name])[HANDLE_KEYWORD] as
      | HandleRule
      | undefined;
    if (!rule || rule.orText || lenient[name] != null) continue;
    throw new Problem(
      "handle_required",
      `${name} is missing: it takes a handle. ${await whatFits(rule)}`,
      { plain: `This works on an earlier result. Add ${name}= to the command. ${CHOOSING}` },
    );
  }

  const [resolved, recorded] = await resolve(lenient, tool.inputSchema, "");
  const { data, error } = tool.input.safeParse(resolved);
  if (data && isRecord(recorded)) return { input: data, recorded, received };
  const faults = (error?.issues ?? []).slice(0, 5).map(({ path, message }) => ({
    path,
    message: path.length === 1 && lenient[String(path[0])] === undefined ? "is missing" : message,
  }));
  throw invalid(
    tool,
    `${faults.map(({ path, message }) => `${path.join(".") || "arguments"}: ${message}`).join("; ")}.`,
    faults.map(({ path }) => String(path[0])),
  );
}

function isHandle(item: unknown): item is string {
  return typeof item === "string" && /^\s*@state:\S+\s*$/.test(item);
}

/** A misspelt `radius_km` that was silently dropped would give a confident answer for 250 m. */
function refuseUnknown(tool: Tool, given: Record<string, unknown>): void {
  const { properties = {}, additionalProperties } = tool.inputSchema;
  if (additionalProperties) return;
  const unknown = Object.keys(given).filter((name) => !Object.hasOwn(properties, name));
  if (unknown.length === 0) return;
  const known = Object.keys(properties).join(", ") || "no parameters";
  throw invalid(
    tool,
    `${tool.name} has no parameter ${unknown.slice(0, 5).join(", ")}. It takes ${known}.`,
  );
}

async function inline(value: Value, schema: JsonSchema, values: ThreadValues): Promise<unknown> {
  if ((value.table?.rows ?? 0) > MAX_INLINE_ROWS || value.bytes > MAX_INLINE_BYTES) {
    throw new Problem(
      "too_large",
      `${value.name} is too large to pass whole: the limit is ${count(MAX_INLINE_ROWS, "row")} and ${MAX_INLINE_BYTES / 1e6} MB. Filter or aggregate it with query first.`,
    );
  }
  const content = await values.read(value);
  const onlyText = typesOf(schema).join() === "string";
  return onlyText && typeof content !== "string" ? JSON.stringify(content) : content;
}

function invalid({ name: tool, inputSchema }: Tool, detail: string, wrong: string[] = []): Problem {
  const example = Object.entries(inputSchema.properties ?? {})
    .filter(([name]) => inputSchema.required?.includes(name) || wrong.includes(name))
    .map(([name, schema]) => [name, exampleOf(asSchema(schema))]);
  return new Problem("invalid_arguments", detail, {
    fixHint: `For example: ${JSON.stringify(Object.fromEntries(example))}`,
    plain: `${detail} /help ${tool} says what it takes.`,
  });
}

function exampleOf(schema: JsonSchema): unknown {
  const stated = schema.examples?.[0] ?? schema.default ?? schema.enum?.[0];
  if (stated !== undefined) return stated;
  if (HANDLE_KEYWORD in schema) return `${HANDLE_PREFIX}<name>`;
  const [type = "string"] = typesOf(schema);
  if (type === "array") return Array(schema.minItems || 1).fill(exampleOf(asSchema(schema.items)));
  if (type === "number" || type === "integer") return schema.minimum ?? 1;
  return { boolean: true, object: {} }[type] ?? "text";
}
