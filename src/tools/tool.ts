import { z } from "zod";
import type { Problem, ProblemBody } from "../base/problem.ts";
import type { Scratch } from "../base/scratch.ts";
import type { Engine } from "../duckdb/engine.ts";
import type { Thread } from "../state/threads.ts";
import type { MapDocument, MapIntent } from "../wire/map.ts";
import type { ModelChoice } from "../wire/models.ts";
import type { Source, Value, ValueKind, ValueRole } from "../wire/values.ts";

/** What a tool may use during one call. */
export interface ToolContext {
  thread: Thread;
  /** For the tool's own SQL only. */
  engine: Engine;
  /** Aborts on Stop and at the deadline. Hand it to every query and request. */
  signal: AbortSignal;
  scratch: Scratch;
  /** The caller's values for the toolset's `credentialHeaders`, by lower-case name. */
  credentials: Readonly<Record<string, string>>;
  /** The model picked in the page, if any. */
  modelChoice?: ModelChoice;
  /** A recipe's step is being made again, and nobody is there to reword it. */
  isReplay?: boolean;
  progress(done: number, total: number): void;
  /** Records outside data that the result rests on. */
  credit(source: Source): void;
  /** Records a reason to be careful with any figure from this call, as a whole sentence. */
  doubt(text: string): void;
  /** Records a value that was read other than through a parameter, such as a table named in SQL. */
  use(value: Value): void;
  /**
   * Returns if the user has agreed to `subject` in this thread. If not, it throws as `asking` does:
   * they are asked `question`, and a yes makes the call again.
   */
  consent(subject: string, question: string): void;
  /** Runs another tool of the toolset as part of this call. What it stores is in that tool's name. */
  call(
    tool: Tool,
    given: Record<string, unknown>,
  ): Promise<{ message: string; stored: Map<string, Value> }>;
  updateMap(edit: (intent: MapIntent) => MapIntent): Promise<MapDocument>;
}

/**
 * The model reads `message`. Every other field is stored: a `Draft`, or plain data, of which
 * GeoJSON becomes a layer and a list of records a table. A field that must name an earlier one is a
 * function of the values stored so far, by field. To fail, throw a `Problem` or return one. To ask
 * the user something, throw `asking(…)`.
 */
export type ToolOutput = { message: string; [field: string]: unknown } | ProblemBody;

type Obstacle = string | Problem | undefined;

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** What the rest of the program may know of a tool. Nothing outside its toolset goes by its name. */
export interface ToolTraits {
  /** What it does, for someone who has never heard its name: "Find the place". */
  title?: string;
  /** How the method note tells of a call. `{name}` writes out that argument. */
  method?: string;
  /** Its message gives only the size and sources of its result, so the method note leaves it out. */
  terse?: boolean;
  /** What its stored fields are for. */
  roles?: Record<string, ValueRole>;
  /** It reaches services outside this server. */
  openWorld?: boolean;
  /** The address that a call would request, if its arguments choose one. Another's recipe then needs `--allow`. */
  requests?(given: Record<string, unknown>): string | undefined;
  /** It may call `context.consent`, so MCP clients are told of the argument `consent`. */
  asksConsent?: boolean;
  /** Its result is a model's work: never evidence for a figure, and skipped in a replay. */
  usesModel?: boolean;
  /** It only informs the model, and is no step of the work. */
  looksUp?: boolean;
  /** Whether a call only looks. What it stores is then no card or layer, until it is presented. */
  isScratch?(given: Record<string, unknown>): boolean;
  /** What it stores is a file of the user's, as an upload is. */
  bringsFiles?: boolean;
  /** A message that is only a link calls it, with that as `url`. */
  loadsLinks?: boolean;
  /** Whether a call may read Overture. A download keeps those rows, and repeats the call on them. */
  readsOverture?(given: Record<string, unknown>): boolean;
  /** Whether a call reads what the user arranged by hand. A recipe then holds its result. */
  readsScreen?(given: Record<string, unknown>): boolean;
}

export interface ToolDefinition<Input extends z.ZodObject = z.ZodObject> extends ToolTraits {
  /** `verb_noun`, in at most 64 letters, digits, `_` and `-`. */
  name: string;
  description: string;
  /** Keep it flat, with no tuples: some providers refuse them. */
  input: Input;
  /** The fields that it may store. A `table` with geometry is stored as a layer. */
  stores?: Record<string, ValueKind>;
  /** One of the toolset's views, to show the result in. */
  view?: string;
  /** When a model is told of it. Default: always. */
  offered?: "always" | "with_files" | "on_demand";
  /** Why it cannot work just now, naming the setting that would mend that. Must be cheap. */
  unavailable?(choice?: ModelChoice): Obstacle | Promise<Obstacle>;
  /** Default 120. */
  timeoutSeconds?: number;
  run(input: z.output<Input>, context: ToolContext): ToolOutput | Promise<ToolOutput>;
}

export interface Tool extends ToolDefinition {
  /** Arguments are read by this, and models and MCP clients are shown it. */
  inputSchema: JsonSchema;
}

export interface Toolset {
  name: string;
  description: string;
  tools: Tool[];
  /** The only ones that a small model is told of at once. Default: all. */
  essential?: string[];
  /** Request headers whose values reach this toolset's tools, and nothing else. */
  credentialHeaders?: string[];
  /** Self-contained HTML by view name. */
  views?: Record<string, () => string | Promise<string>>;
  close?(): void | Promise<void>;
}

/** One declaration gives a tool's validation, its schema for models and MCP, and its reference. */
export function defineTool<Input extends z.ZodObject>(definition: ToolDefinition<Input>): Tool {
  if (!(definition.input instanceof z.ZodObject)) {
    throw new TypeError(`The input of the tool ${definition.name} must be a z.object({…}).`);
  }
  const { $schema: _, ...inputSchema } = z.toJSONSchema(definition.input, {
    io: "input",
    unrepresentable: "any",
    override: ({ jsonSchema }) => {
      // Zod's bounds on every integer tell a model nothing, and are paid for on each call.
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return { ...definition, inputSchema };
}

/** The JSON Schema keyword that marks a parameter as taking a stored value. */
export const HANDLE_KEYWORD = "x-handle";

export interface HandleRule {
  /** Empty for any kind. */
  kinds: ValueKind[];
  /** Text that is not a handle is passed on as it is. */
  orText?: boolean;
}

function handleSchema<Output>(rule: HandleRule, description: string): z.ZodType<Output> {
  // `invoke` has put the value in the handle's place by the time this is checked.
  return z
    .custom<Output>((value) => value !== undefined)
    .meta({ type: "string", description, [HANDLE_KEYWORD]: rule });
}

/** A handle-only parameter. The tool gets the value's record, and reads only what it needs. */
export function handle(kinds: ValueKind[], description: string): z.ZodType<Value> {
  return handleSchema({ kinds }, description);
}

/** A parameter that takes a handle or plain text, such as a place's name. */
export function handleOrText(kinds: ValueKind[], description: string): z.ZodType<Value | string> {
  return handleSchema({ kinds, orText: true }, description);
}
