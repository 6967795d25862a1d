import { once, setMaxListeners } from "node:events";
import { mapStrings } from "../base/json.ts";
import { messageOf, Problem, type ProblemBody, type Question } from "../base/problem.ts";
import { type Scratch, withScratch } from "../base/scratch.ts";
import { cleanText, cut } from "../base/text.ts";
import { eitherSignal } from "../base/waiting.ts";
import { explainFailure } from "../postgres/database.ts";
import { Draft, type DraftOptions } from "../state/drafts.ts";
import { lineageFrom } from "../state/lineage.ts";
import { readPreview } from "../state/preview.ts";
import { putOnMap } from "../state/publish.ts";
import { refuseReplaced, replace } from "../state/replacements.ts";
import type { Thread } from "../state/threads.ts";
import type { ModelChoice } from "../wire/models.ts";
import type { Lineage, Origin, Source, Value } from "../wire/values.ts";
import { readArguments, type StoreLiteral } from "./arguments.ts";
import { askingConsent, takeConsent } from "./consent.ts";
import { resultText, type StoredField } from "./result-text.ts";
import type { ToolServices } from "./services.ts";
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
  /** A model wrote it. A question is then for the model's user, and no failure. */
  byModel?: boolean;
  /** What the user has agreed to in this thread. */
  consents?: string[];
  /** How long the result's text may be, for a model that has more room than most. */
  characters?: number;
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
  /** The failure as a person is told it, where that differs. */
  plain?: string;
  /** What the user must say before it can be done. */
  question?: Question;
  /** What it stored is not shown to the user. */
  scratch?: boolean;
  /** By field. */
  stored: Map<string, Value>;
  /** How each stored value was previewed, in order. */
  previewed?: { value: Value; options: DraftOptions }[];
  /** By parameter. */
  received: Map<string, Value>;
  /** The map's revision, if the call changed it. */
  mapRevision?: number;
}

export type InvokeServices = Pick<ToolServices, "config" | "engine" | "log">;

/** The one way to call a tool. A failure is a result: this never throws. */
export async function invoke(services: InvokeServices, call: Call): Promise<CallResult> {
  const result = await attempt(services, call);
  // The tool had the secrets of its addresses, and may repeat them.
  const { text, message, handles, failure, plain, question } = result;
  const { secrets } = call.thread;
  const hide = (words: string) => (failure ? secrets.hide(words) : secrets.hideKnown(words));
  const said = { text, message, handles, failure, plain, question };
  return { ...result, ...mapStrings(said, hide) };
}

async function attempt(services: InvokeServices, call: Call): Promise<CallResult> {
  const seconds = call.tool.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), seconds * 1000);
  const signal = eitherSignal(deadline.signal, call.signal);
  // A tool may wait for many things at once, and the signal ends with the call.
  setMaxListeners(Number.POSITIVE_INFINITY, signal);
  try {
    return await withScratch(services.config.cacheDir, (scratch) =>
      perform(services, call, { signal, scratch, ranInTime: () => clearTimeout(timer) }).then(
        (performed) => describe(call, performed),
      ),
    );
  } catch (error) {
    if (call.signal.aborted) return failed(interrupted());
    if (deadline.signal.aborted) {
      const detail = `${call.tool.name} was stopped after ${seconds} s. Ask for less, or try again.`;
      return failed(new Problem("timeout", detail));
    }
    const known = explainFailure(error);
    if (known instanceof Problem)
      return known.question && call.byModel ? waiting(known.question) : failed(known);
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
  return {
    text,
    message: failure.detail,
    handles: "",
    failure,
    plain: problem.plain && cut(cleanText(problem.plain), 1500),
    question: problem.question,
    stored: new Map(),
    received: new Map(),
  };
}

/** The result of a model's call that cannot go on until the user answers. It has not failed. */
export function waiting(question: Question): CallResult {
  const message = `Waiting for an answer: ${question.text}`;
  return { text: message, message, handles: "", question, stored: new Map(), received: new Map() };
}

interface Running {
  signal: AbortSignal;
  scratch: Scratch;
  ranInTime(): void;
}

interface Performed
  extends Pick<CallResult, "message" | "lineage" | "scratch" | "received" | "mapRevision"> {
  stored: StoredField[];
  /** Those that it raised, not those of its inputs. */
  doubts: string[];
}

async function describe(
  { characters }: Call,
  { stored, doubts, ...performed }: Performed,
): Promise<CallResult> {
  const result = { message: performed.message, stored, doubts };
  const texts = await resultText(result, characters);
  const previewed = stored.map(({ value, draft }) => ({ value, options: draft.options }));
  return { ...performed, ...texts, previewed, stored: byField(stored) };
}

/** Runs a tool and stores what it gives. */
async function perform(services: InvokeServices, call: Call, running: Running): Promise<Performed> {
  const { signal, scratch } = running;
  const { tool, toolset, thread } = call;
  const reason = await tool.unavailable?.(call.modelChoice);
  if (reason) throw typeof reason === "string" ? new Problem("unavailable", reason) : reason;
  const { given, agreed } = takeConsent(call);
  const { input, recorded, received } = await readArguments(tool, given, thread, call.storeLiteral);

  for (const value of received.values()) refuseReplaced(value);
  const inputs = new Map([...received.values()].map((value) => [value.name, value]));
  const sources: Source[] = [];
  const doubts: string[] = [];
  let mapRevision: number | undefined;
  const stored: StoredField[] = [];
  const context: ToolContext = {
    thread,
    engine: services.engine,
    signal,
    scratch,
    credentials: credentialsFor(toolset, call.headers),
    modelChoice: call.modelChoice,
    progress: (done, total) => call.onProgress?.(done, total),
    credit: (source) => void sources.push(source),
    doubt: (text) => void doubts.push(text),
    use(value) {
      refuseReplaced(value);
      inputs.set(value.name, value);
    },
    consent(subject, question) {
      if (!agreed && !call.consents?.includes(subject)) throw askingConsent(subject, question);
    },
    async call(other, given) {
      const inner = { ...call, tool: other, arguments: given };
      const part = await perform(services, inner, { signal, scratch, ranInTime() {} });
      stored.push(...part.stored);
      doubts.push(...part.doubts);
      mapRevision = part.mapRevision ?? mapRevision;
      return { message: part.message, stored: byField(part.stored) };
    },
    async updateMap(edit) {
      signal.throwIfAborted();
      const map = await thread.map.update(edit);
      mapRevision = map.revision;
      return map;
    },
  };

  const output = await untilAborted(signal, async () => tool.run(input, context));
  running.ranInTime();
  if (!("message" in output)) {
    throw new Problem(output.error, output.detail, { fixHint: output.fix_hint });
  }
  const { message, ...fields } = output;
  const lineage = lineageFrom([...inputs.values()], { arguments: recorded, sources, doubts });
  const origin: Origin = { type: "call", callId: call.callId, ...lineage };
  const isScratch = tool.isScratch?.(input);

  await call.storeAfter;
  for (const [field, content] of Object.entries(fields)) {
    if (content === undefined) continue;
    const draft = Draft.from(typeof content === "function" ? content(byField(stored)) : content);
    const role = tool.roles?.[field];
    const authorship = { toolset: toolset.name, tool: tool.name, field, role, origin };
    const value = await thread.values.add(draft, authorship, signal);
    // It is read while the rest is stored. Its failure matters only if it is shown.
    const preview = readPreview(
      value,
      { values: thread.values, engine: services.engine },
      draft.options,
    );
    preview.catch(() => {});
    if (!isScratch) mapRevision = (await putOnMap(thread, value, draft.options)) ?? mapRevision;
    if (value.replaces) mapRevision = await replace(thread, value, value.replaces);
    stored.push({ field, draft, value, preview });
    doubts.push(...(draft.options.doubts ?? []));
  }
  const raised = [...new Set(doubts)];
  return { message, lineage, scratch: isScratch, stored, doubts: raised, received, mapRevision };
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
