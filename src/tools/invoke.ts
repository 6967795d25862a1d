import { once } from "node:events";
import type { Log } from "../base/log.ts";
import { messageOf, Problem, type ProblemBody } from "../base/problem.ts";
import { type Scratch, withScratch } from "../base/scratch.ts";
import { cleanText, cut } from "../base/text.ts";
import type { Config } from "../config/index.ts";
import type { Engine } from "../duckdb/engine.ts";
import { explainFailure } from "../postgres/database.ts";
import { Draft } from "../state/drafts.ts";
import { lineageFrom } from "../state/lineage.ts";
import { publish } from "../state/publish.ts";
import type { Thread } from "../state/threads.ts";
import type { ModelChoice } from "../wire/models.ts";
import type { Lineage, Origin, Source, Value } from "../wire/values.ts";
import { readArguments, type StoreLiteral } from "./arguments.ts";
import { resultText, type StoredField } from "./result-text.ts";
import type { Tool, ToolContext, Toolset } from "./tool.ts";

const DEFAULT_TIMEOUT_SECONDS = 120;

export interface Call {
  toolset: Toolset;
  tool: Tool;
  /** An object, or JSON text. */
  arguments: unknown;
  thread: Thread;
  signal: AbortSignal;
  /** Recorded in lineage. */
  callId: string;
  /** The caller's request headers. Only those that the toolset declares are passed on. */
  headers?: Headers;
  modelChoice?: ModelChoice;
  storeLiteral?: StoreLiteral;
  onProgress?(done: number, total: number): void;
  /** Nothing is stored until this settles, so that calls side by side are named in their order. */
  storeAfter?: Promise<unknown>;
}

export interface CallResult {
  /** What a model reads: the message, handles and previews, or the failure as JSON. */
  text: string;
  message: string;
  /** The end of `text`: a line and a preview for each stored value. */
  handles: string;
  /** Absent if it failed. */
  lineage?: Lineage;
  failure?: ProblemBody;
  /** What the user could choose from, to settle the failure. */
  choices?: string[];
  /** By field. */
  stored: Map<string, Value>;
  /** By parameter. */
  received: Map<string, Value>;
  /** The map's revision, if the call changed it. */
  mapRevision?: number;
}

export interface InvokeServices {
  config: Config;
  engine: Engine;
  log: Log;
}

/** The one way to call a tool. A failure is a result: this never throws. */
export async function invoke(services: InvokeServices, call: Call): Promise<CallResult> {
  const seconds = call.tool.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), seconds * 1000);
  const signal = AbortSignal.any([call.signal, deadline.signal]);
  try {
    return await withScratch(services.config.cacheDir, (scratch) =>
      runAndStore(services, call, { signal, scratch, ranInTime: () => clearTimeout(timer) }),
    );
  } catch (error) {
    if (call.signal.aborted) return failed(interrupted());
    if (deadline.signal.aborted) {
      const detail = `${call.tool.name} was stopped after ${seconds} s. Ask for less, or try again.`;
      return failed(new Problem("timeout", detail));
    }
    const known = explainFailure(error);
    if (known instanceof Problem) return failed(known);
    services.log.error({ error, tool: call.tool.name }, "A tool failed unexpectedly");
    return failed(new Problem("tool_failed", `${call.tool.name} failed: ${messageOf(error)}`));
  } finally {
    clearTimeout(timer);
  }
}

export function interrupted(): Problem {
  return new Problem("interrupted", "This call was stopped before it finished.");
}

export function failed(problem: Problem): CallResult {
  const failure = { ...problem.toJSON(), detail: cut(cleanText(problem.message), 1500) };
  const text = JSON.stringify(failure);
  const { choices } = problem;
  return {
    text,
    message: failure.detail,
    handles: "",
    failure,
    choices,
    stored: new Map(),
    received: new Map(),
  };
}

async function runAndStore(
  { engine }: InvokeServices,
  call: Call,
  { signal, scratch, ranInTime }: { signal: AbortSignal; scratch: Scratch; ranInTime(): void },
): Promise<CallResult> {
  const { tool, toolset, thread } = call;
  const reason = await tool.unavailable?.(call.modelChoice);
  if (reason) throw typeof reason === "string" ? new Problem("unavailable", reason) : reason;
  const { input, recorded, received } = await readArguments(
    tool,
    call.arguments,
    thread.values,
    call.storeLiteral,
  );

  const inputs = new Map([...received.values()].map((value) => [value.name, value]));
  const sources: Source[] = [];
  const doubts: string[] = [];
  let mapRevision: number | undefined;
  const context: ToolContext = {
    thread,
    engine,
    signal,
    scratch,
    credentials: credentialsFor(toolset, call.headers),
    modelChoice: call.modelChoice,
    progress: (done, total) => call.onProgress?.(done, total),
    credit: (source) => void sources.push(source),
    doubt: (text) => void doubts.push(text),
    use: (value) => void inputs.set(value.name, value),
    async updateMap(edit) {
      signal.throwIfAborted();
      const map = await thread.map.update(edit);
      mapRevision = map.revision;
      return map;
    },
  };

  const output = await untilAborted(signal, async () => tool.run(input, context));
  ranInTime();
  if (!("message" in output)) {
    throw new Problem(output.error, output.detail, { fixHint: output.fix_hint });
  }
  const { message, ...fields } = output;
  const lineage = lineageFrom([...inputs.values()], { arguments: recorded, sources, doubts });
  const origin: Origin = { type: "call", callId: call.callId, ...lineage };

  await call.storeAfter;
  const stored: StoredField[] = [];
  for (const [field, content] of Object.entries(fields)) {
    if (content === undefined) continue;
    const draft = Draft.from(typeof content === "function" ? content(byField(stored)) : content);
    const authorship = {
      toolset: toolset.name,
      tool: tool.name,
      field,
      role: tool.roles?.[field],
      origin,
    };
    const published = await publish(thread, draft, authorship, signal);
    mapRevision = published.mapRevision ?? mapRevision;
    stored.push({ field, draft, value: published.value });
  }
  return {
    ...(await resultText(cleanText(message), stored, { values: thread.values, engine })),
    message,
    lineage,
    stored: byField(stored),
    received,
    mapRevision,
  };
}

function byField(stored: StoredField[]): Map<string, Value> {
  return new Map(stored.map(({ field, value }) => [field, value]));
}

/** A tool that ignores its signal must not keep the turn waiting. */
async function untilAborted<Result>(
  signal: AbortSignal,
  work: () => Promise<Result>,
): Promise<Result> {
  signal.throwIfAborted();
  const settled = new AbortController();
  const aborted = once(signal, "abort", { signal: settled.signal }).then(() =>
    Promise.reject(signal.reason),
  );
  try {
    return await Promise.race([aborted, work()]);
  } finally {
    settled.abort();
  }
}

function credentialsFor(toolset: Toolset, headers: Headers | undefined): Record<string, string> {
  const given = (toolset.credentialHeaders ?? []).map((name) => [
    name.toLowerCase(),
    headers?.get(name),
  ]);
  return Object.fromEntries(given.filter(([, value]) => value));
}
