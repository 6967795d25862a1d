import type { Message } from "@ag-ui/core";
import { withoutSecrets } from "../base/addresses.ts";
import { Problem } from "../base/problem.ts";
import type { Engine } from "../duckdb/engine.ts";
import { checkReads } from "../duckdb/guard.ts";
import { parseSql } from "../duckdb/parse.ts";
import type { Database } from "../postgres/database.ts";
import { questionsOf } from "../runs/endings.ts";
import { type RunRecord, readMessages, selectRuns } from "../runs/store.ts";
import type { Thread, Threads } from "../state/threads.ts";
import type { ToolServices } from "../tools/services.ts";
import type { ToolTraits } from "../tools/tool.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import { callsIn } from "../transcript/calls.ts";
import { type Passage, passagesOf } from "../transcript/passages.ts";
import type { Claim } from "../wire/claims.ts";
import type { TurnStatus } from "../wire/threads.ts";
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

/** A question, and what the agent said to it: an answer, a part of one, or a question back. */
export interface Answer {
  turn: number;
  question: string;
  status: TurnStatus;
  passages: Passage[];
}

/** What was done in a thread, in an order in which it can be done again, and what was answered. */
export interface Work {
  thread: Thread;
  actions: Action[];
  answers: Answer[];
  /** By short name, oldest first. */
  values: Map<string, Value>;
  /** The tables that a claim reads. It has no entry if that cannot be told. */
  reads: Map<Claim, string[]>;
}

/** A value that 0.1.0 stored may have a secret in its words. */
function shareable(value: Value): Value {
  const { title, notes } = value;
  return { ...value, title: title && withoutSecrets(title), notes: notes.map(withoutSecrets) };
}

export async function readWork(services: RecipeServices, thread: Thread): Promise<Work> {
  const [turns, runs, list] = await Promise.all([
    readMessages(services.database, thread.id, thread.endedTurns),
    selectRuns(services.database, "thread_id = $1 AND turn <= $2 ORDER BY turn", [
      thread.id,
      thread.endedTurns,
    ]),
    thread.values.list().then((all) => all.map(shareable)),
  ]);
  const toolbox = services.profiles.everything;
  const values = new Map(list.map((value) => [value.name, value]));
  const answers = runs.map((run) => answerOf(run, turns[run.turn - 1]));
  const reads = await tablesRead(services.engine, answers);
  // What was only looked up is no step of the work, unless a result or a figure rests on it.
  const read = new Set([...list.map(({ origin }) => origin.inputs), ...reads.values()].flat());

  const storing = new Map<string, Action>();
  /** A call that ran several tools is an action for each. The last of them has its words. */
  const lastOfCall = new Map<string, Action>();
  for (const value of list) {
    const { turn, tool, origin, name } = value;
    const callId = origin.type === "call" ? origin.callId : undefined;
    const key = callId ? `${turn}/${callId}/${tool}` : name;
    const traits = (callId && toolbox.find(tool)?.tool) || {};
    const action: Action = storing.get(key) ?? { ...origin, turn, tool, traits, values: [] };
    action.values.push(value);
    storing.set(key, action);
    lastOfCall.set(`${turn}/${callId}`, action);
  }

  // A call that stored nothing goes after all that was stored before it.
  const placed = [...storing.values()].map((action) => ({ action, at: lastSeq(action.values) }));
  let reached = 0;
  for (const call of turns.flatMap((messages, index) => actionsIn(messages, index + 1, toolbox))) {
    const stored = lastOfCall.get(`${call.turn}/${call.callId}`);
    if (stored) stored.said = call.said;
    const touched = stored?.values ?? call.inputs.flatMap((name) => values.get(name) ?? []);
    reached = Math.max(reached, lastSeq(touched));
    if (!stored && !call.traits.looksUp) placed.push({ action: call, at: reached + 0.5 });
  }
  const actions = placed
    .sort((a, b) => a.at - b.at)
    .map(({ action }) => action)
    .filter(({ traits, values }) => !traits.looksUp || values.some(({ name }) => read.has(name)));
  return { thread, actions, answers, values, reads };
}

async function tablesRead(engine: Engine, answers: Answer[]): Promise<Work["reads"]> {
  const reads: Work["reads"] = new Map();
  for (const claim of answers.flatMap(({ passages }) => passages.flatMap((it) => it.claims))) {
    const { sql, name } = claim.source ?? {};
    try {
      if (sql) reads.set(claim, checkReads(await parseSql(engine, sql)).tables);
      else if (name) reads.set(claim, [name]);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
    }
  }
  return reads;
}

function lastSeq(values: Value[]): number {
  return Math.max(0, ...values.map(({ seq }) => seq));
}

function answerOf(run: RunRecord, messages: Message[] = []): Answer {
  const { turn, question, status } = run;
  const passages = passagesOf({ text: question, status, messages }).filter(
    ({ isDraft }) => !isDraft,
  );
  const unsaid = questionsOf(run).filter(
    ({ message }) => !passages.some(({ text }) => text.includes(message)),
  );
  const asked = unsaid.map(({ id, message }) => ({
    id,
    text: message,
    claims: [],
    isDraft: false,
    isOurs: true,
  }));
  return { turn, question, status, passages: [...passages, ...asked] };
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
