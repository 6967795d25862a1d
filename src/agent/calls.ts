import { newId } from "../base/ids.ts";
import { Problem, type Question } from "../base/problem.ts";
import {
  type Call,
  type CallResult,
  failed,
  interrupted,
  invoke,
  waiting,
} from "../tools/invoke.ts";
import type { ToolEntry } from "../tools/toolbox.ts";
import { HANDLE_PREFIX } from "../wire/values.ts";
import type { ToolCall, Turn } from "./turn.ts";

const PROGRESS_EVERY_MS = 250;

type Caller = Pick<Call, "byModel" | "characters">;

interface Planned {
  call: ToolCall;
  entry: ToolEntry | undefined;
  caller: Caller;
  /** The fields that it may store. */
  fields: string[];
}

/** A call whose output another names. `aliases` are the handles that mean its newest write. */
interface Need {
  producer: Planned;
  field: string;
  aliases: string[];
}

/** Reports calls that no model is streaming. */
export function announce({ reporter }: Turn, calls: ToolCall[]): void {
  const messageId = newId();
  for (const call of calls) {
    reporter.call(messageId, call);
    reporter.arguments(call.id, JSON.stringify(call.arguments));
  }
  reporter.endMessage();
}

/** Runs one step's calls side by side, except that a call which names another's output waits for it. */
export async function runCalls(
  turn: Turn,
  calls: ToolCall[],
  caller: Caller = {},
): Promise<CallResult[]> {
  const plan = calls.map((call) => {
    const entry = turn.toolbox.find(call.name);
    return { call, entry, caller, fields: Object.keys(entry?.tool.stores ?? {}) };
  });
  const entries = plan.length > 1 ? await turn.thread.values.entries() : [];
  const existing = new Set(entries.map(({ name }) => name));
  const needs = new Map(plan.map((planned) => [planned, needsOf(planned, plan, existing)]));

  const results = new Map<Planned, Promise<CallResult>>();
  const visiting = new Set<Planned>();
  /** A need that would close a circle is not waited for; its handle is then simply unknown. */
  function start(planned: Planned): Promise<CallResult> | undefined {
    if (results.has(planned) || visiting.has(planned)) return results.get(planned);
    visiting.add(planned);
    const awaited = (needs.get(planned) ?? []).map((need) => ({
      need,
      result: start(need.producer),
    }));
    const namedFirst = [...results]
      .filter(([other]) => other.fields.some((field) => planned.fields.includes(field)))
      .map(([, result]) => result);
    const result = runAfter(turn, planned, awaited, Promise.all(namedFirst)).then((outcome) => {
      turn.reporter.result(planned.call.id, outcome, planned.entry);
      return outcome;
    });
    results.set(planned, result);
    return result;
  }
  return Promise.all(plan.flatMap((planned) => start(planned) ?? []));
}

function needsOf(consumer: Planned, plan: Planned[], existing: Set<string>): Need[] {
  const text = JSON.stringify(consumer.call.arguments ?? {});
  const words = new Set(text.replace(/\\[nt]/g, " ").match(/\w+/g));
  const position = plan.indexOf(consumer);
  // The nearest earlier producer is the one meant; a model may also list them out of order.
  const others = [...plan.slice(0, position).reverse(), ...plan.slice(position + 1)];
  const claimed = new Set<string>();

  return others.flatMap((producer) =>
    producer.fields.flatMap((field) => {
      const key = `${producer.entry?.toolset.name}/${producer.call.name}/${field}`;
      const aliases = [
        HANDLE_PREFIX + key,
        key,
        ...(existing.has(field) ? [] : [HANDLE_PREFIX + field]),
      ].filter((alias) => !claimed.has(alias) && text.includes(JSON.stringify(alias)));
      for (const alias of aliases) claimed.add(alias);
      const namesFutureValue = [...words].some(
        (word) => word.replace(/_\d+$/, "") === field && word !== field && !existing.has(word),
      );
      const comesLater = plan.indexOf(producer) > position;
      const hasEarlier = plan.slice(0, position).some(({ fields }) => fields.includes(field));
      if (comesLater && hasEarlier) return [];
      return aliases.length > 0 || namesFutureValue ? [{ producer, field, aliases }] : [];
    }),
  );
}

async function runAfter(
  turn: Turn,
  { call, entry, caller }: Planned,
  awaited: { need: Need; result: Promise<CallResult> | undefined }[],
  storeAfter: Promise<unknown>,
): Promise<CallResult> {
  if (!entry) return failed(turn.toolbox.unknown(call.name));
  const meanings = new Map<unknown, string>();
  for (const { need, result } of awaited) {
    const outcome = await result;
    if (turn.signal.aborted) return failed(interrupted());
    if (outcome?.question) return waiting(following(outcome.question));
    const value = outcome?.stored.get(need.field);
    // Going on would quietly use an earlier turn's value: the previous place.
    if (outcome && !value && (outcome.failure || need.aliases.length > 0)) {
      const detail = `Not run, because ${need.producer.call.name} stored no ${need.field}.`;
      return failed(new Problem("skipped", detail));
    }
    for (const alias of value ? need.aliases : []) meanings.set(alias, HANDLE_PREFIX + value?.name);
  }
  const { thread, signal, headers, modelChoice } = turn;
  return invoke(turn.services, {
    ...entry,
    arguments: meanings.size
      ? JSON.parse(JSON.stringify(call.arguments), (_key, item) => meanings.get(item) ?? item)
      : call.arguments,
    callId: call.id,
    ...caller,
    consents: consentsOf(turn),
    onProgress: progressReporter(turn, call),
    thread,
    signal,
    headers,
    modelChoice,
    storeAfter,
  });
}

/** A call that waits on one that asked is made whenever that is, with its own arguments. */
function following({ options, ...question }: Question): Question {
  const same = options.map(({ label, arguments: given }) => ({ label, arguments: given && {} }));
  return { ...question, options: same };
}

/** Each yes is on the message that gave it. */
function consentsOf({ history, reporter }: Turn): string[] {
  return [...history, reporter.messages].flatMap(([asked]) => asked?.metadata?.consent ?? []);
}

function progressReporter({ reporter, signal }: Turn, call: ToolCall) {
  let reportedAt = 0;
  return (done: number, total: number): void => {
    if (signal.aborted || (done < total && Date.now() - reportedAt < PROGRESS_EVERY_MS)) return;
    reportedAt = Date.now();
    const display = `${call.name}: ${done} of ${total}`;
    reporter.activity(
      { activityType: "tool.progress", content: { toolCallId: call.id, done, total, display } },
      `progress-${call.id}`,
    );
  };
}
