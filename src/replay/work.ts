import type { Message } from "@ag-ui/core";
import { isRecord, parseJson } from "../base/json.ts";
import type { Database } from "../postgres/database.ts";
import { readMessages } from "../runs/store.ts";
import type { Thread, Threads } from "../state/threads.ts";
import type { ToolServices } from "../tools/services.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import type { Activity } from "../wire/activities.ts";
import type { Claim } from "../wire/claims.ts";
import { HANDLE_PREFIX, type Value } from "../wire/values.ts";

export interface RecipeServices extends ToolServices {
  database: Database;
  threads: Threads;
  profiles: { everything: Toolbox };
}

/** A call that succeeded, or something that the user brought. */
export interface Action {
  turn: number;
  tool: string;
  callId?: string;
  arguments: Record<string, unknown>;
  /** Short names. */
  inputs: string[];
  values: Value[];
  /** The tool's own words, without handles and previews. */
  said?: string;
}

export interface Answer {
  turn: number;
  question: string;
  text: string;
  claims: Claim[];
}

/** What was done in a thread, in an order in which it can be done again, and what was answered. */
export interface Work {
  thread: Thread;
  actions: Action[];
  answers: Answer[];
  /** By short name, oldest first. */
  values: Map<string, Value>;
}

/** These only inform the model, so they matter only when a figure was taken from one. */
const LOOK_UPS = new Set(["list_sources", "inspect_state", "find_nasa_layers"]);

export async function readWork(services: RecipeServices, thread: Thread): Promise<Work> {
  const [turns, list] = await Promise.all([
    readMessages(services.database, thread.id, thread.endedTurns),
    thread.values.list(),
  ]);
  const values = new Map(list.map((value) => [value.name, value]));
  const answers = turns.flatMap((messages, index) => answerIn(messages, index + 1) ?? []);
  const cited = new Set(answers.flatMap(({ claims }) => claims.map((c) => c.source?.toolCallId)));

  const storing = new Map<string, Action>();
  for (const value of list) {
    const { turn, tool, origin, name } = value;
    const key = origin.callId ? `${turn}/${origin.callId}` : name;
    const { callId, arguments: given, inputs } = origin;
    const action = storing.get(key) ?? { turn, tool, callId, arguments: given, inputs, values: [] };
    action.values.push(value);
    storing.set(key, action);
  }

  // A call that stored nothing goes after all that was stored before it.
  const placed = [...storing.values()].map((action) => ({ action, at: lastSeq(action.values) }));
  let reached = 0;
  for (const call of turns.flatMap((messages, index) => callsIn(messages, index + 1))) {
    const stored = storing.get(`${call.turn}/${call.callId}`);
    if (stored) stored.said = call.said;
    const touched = stored?.values ?? call.inputs.flatMap((name) => values.get(name) ?? []);
    reached = Math.max(reached, lastSeq(touched));
    const matters = !LOOK_UPS.has(call.tool) || cited.has(call.callId);
    if (!stored && matters && services.profiles.everything.find(call.tool)) {
      placed.push({ action: call, at: reached + 0.5 });
    }
  }
  const actions = placed.sort((a, b) => a.at - b.at).map(({ action }) => action);
  return { thread, actions, answers, values };
}

function lastSeq(values: Value[]): number {
  return Math.max(0, ...values.map(({ seq }) => seq));
}

function activitiesIn(messages: Message[]): Activity[] {
  return messages.filter((message): message is Message & Activity => message.role === "activity");
}

/** A turn's last words. A draft that was mended comes before them. */
function answerIn(messages: Message[], turn: number): Answer | undefined {
  const last = messages.findLast(({ role }) => role === "assistant");
  if (last?.role !== "assistant" || !last.content || last.toolCalls?.length) return undefined;
  const claims = activitiesIn(messages).flatMap(({ activityType, content }) =>
    activityType === "answer.grounding" && content.messageId === last.id ? content.claims : [],
  );
  return { turn, question: String(messages[0]?.content ?? ""), text: last.content, claims };
}

function callsIn(messages: Message[], turn: number): Action[] {
  const calls = messages.flatMap((message) =>
    message.role === "assistant" ? (message.toolCalls ?? []) : [],
  );
  return calls.flatMap(({ id, function: { name, arguments: written } }) => {
    const result = messages.find((message) => message.role === "tool" && message.toolCallId === id);
    if (result?.role !== "tool" || result.error) return [];
    const received = activitiesIn(messages).flatMap(({ activityType, content }) =>
      activityType === "state.consumed" && content.toolCallId === id
        ? Object.entries(content.received)
        : [],
    );
    const parsed = parseJson(written);
    const given = isRecord(parsed) ? parsed : {};
    // `@state:rows` meant the newest write at the time.
    for (const [parameter, value] of received) {
      if (Object.hasOwn(given, parameter)) given[parameter] = HANDLE_PREFIX + value.name;
    }
    const inputs = received.map(([, value]) => value.name);
    const said = String(result.content).split("\n[state updated: ")[0];
    return [{ turn, tool: name, callId: id, arguments: given, inputs, values: [], said }];
  });
}

/** The actions that led to a value, in order. */
export function lineageOf({ actions }: Work, name: string): Action[] {
  const needed = new Set([name]);
  const found: Action[] = [];
  for (const action of actions.toReversed()) {
    if (!action.values.some((value) => needed.has(value.name))) continue;
    for (const input of action.inputs) needed.add(input);
    found.unshift(action);
  }
  return found;
}
