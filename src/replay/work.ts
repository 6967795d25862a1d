import type { Message } from "@ag-ui/core";
import type { Database } from "../postgres/database.ts";
import { readMessages } from "../runs/store.ts";
import type { Thread, Threads } from "../state/threads.ts";
import type { ToolServices } from "../tools/services.ts";
import type { ToolTraits } from "../tools/tool.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import { activitiesIn, callsIn } from "../transcript/calls.ts";
import type { Claim } from "../wire/claims.ts";
import type { Origin, Value } from "../wire/values.ts";

export interface RecipeServices extends ToolServices {
  database: Database;
  threads: Threads;
  profiles: { everything: Toolbox };
}

/** A call that succeeded, or something that the user brought. */
export interface Action {
  turn: number;
  type: Origin["type"];
  tool: string;
  /** None for what the user did, or a tool that this server lacks. */
  traits: ToolTraits;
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

export async function readWork(services: RecipeServices, thread: Thread): Promise<Work> {
  const [turns, list] = await Promise.all([
    readMessages(services.database, thread.id, thread.endedTurns),
    thread.values.list(),
  ]);
  const toolbox = services.profiles.everything;
  const values = new Map(list.map((value) => [value.name, value]));
  const answers = turns.flatMap((messages, index) => answerIn(messages, index + 1) ?? []);
  const cited = new Set(answers.flatMap(({ claims }) => claims.map((c) => c.source?.toolCallId)));

  const storing = new Map<string, Action>();
  for (const value of list) {
    const { turn, tool, origin, name } = value;
    const callId = origin.type === "call" ? origin.callId : undefined;
    const key = callId ? `${turn}/${callId}` : name;
    const traits = (callId && toolbox.find(tool)?.tool) || {};
    const action: Action = storing.get(key) ?? { ...origin, turn, tool, traits, values: [] };
    action.values.push(value);
    storing.set(key, action);
  }

  // A call that stored nothing goes after all that was stored before it.
  const placed = [...storing.values()].map((action) => ({ action, at: lastSeq(action.values) }));
  let reached = 0;
  for (const call of turns.flatMap((messages, index) => actionsIn(messages, index + 1, toolbox))) {
    const stored = storing.get(`${call.turn}/${call.callId}`);
    if (stored) stored.said = call.said;
    const touched = stored?.values ?? call.inputs.flatMap((name) => values.get(name) ?? []);
    reached = Math.max(reached, lastSeq(touched));
    const matters = !call.traits.looksUp || cited.has(call.callId);
    if (!stored && matters) placed.push({ action: call, at: reached + 0.5 });
  }
  const actions = placed.sort((a, b) => a.at - b.at).map(({ action }) => action);
  return { thread, actions, answers, values };
}

function lastSeq(values: Value[]): number {
  return Math.max(0, ...values.map(({ seq }) => seq));
}

/** A turn's last words. A draft that was mended comes before them. */
function answerIn(messages: Message[], turn: number): Answer | undefined {
  const last = messages.findLast(({ role }) => role === "assistant");
  if (last?.role !== "assistant" || !last.content || last.toolCalls?.length) return undefined;
  const claims = activitiesIn(messages, "answer.grounding").flatMap(({ messageId, claims }) =>
    messageId === last.id ? claims : [],
  );
  return { turn, question: String(messages[0]?.content ?? ""), text: last.content, claims };
}

/** The calls that succeeded, of tools that are still here. */
function actionsIn(messages: Message[], turn: number, toolbox: Toolbox): Action[] {
  return callsIn(messages).flatMap(({ id, tool, arguments: given, read, message }) => {
    const traits = toolbox.find(tool)?.tool;
    if (!traits || message === undefined) return [];
    const call = { type: "call" as const, callId: id, tool, traits, said: message };
    return [{ ...call, turn, arguments: given, inputs: read, values: [] }];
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
