import { newCallId, newId } from "../base/ids.ts";
import { parseJson } from "../base/json.ts";
import { Problem } from "../base/problem.ts";
import { cut } from "../base/text.ts";
import { runCalls } from "./calls.ts";
import type { Turn } from "./turn.ts";

export interface Command {
  name: string;
  arguments: Record<string, unknown>;
}

const MAX_COMMANDS = 100;
const COMMAND = /\s*\/([\w-]+)(?=\s|$)/y;
const PARAMETER = /\s*([\w.-]+)[ \t]*=/y;
const QUOTED = /"(?:[^"\\]|\\[\s\S])*"|'[^']*'(?=\s|$)|“[^”]*”/y;
const BARE = /\S*/y;

/** The `/tool a=1 b="two words"` commands that a message is made of; undefined if it is prose. */
export function parseCommands(text: string): Command[] | undefined {
  let position = 0;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = position;
    const match = pattern.exec(text);
    if (match) position = pattern.lastIndex;
    return match;
  };
  const fault = (expected: string) =>
    new Problem(
      "invalid_command",
      `Expected ${expected} at ${JSON.stringify(cut(text.slice(position, position + 80).trim(), 40))}. A command reads /tool a=1 b="two words" c=[1,2].`,
    );

  function takeValue(): unknown {
    const start = position;
    const quoted = take(QUOTED)?.[0];
    // Quotes may hold line breaks and stray backslashes, as SQL does, which JSON would refuse.
    if (quoted) return parseJson(quoted) ?? quoted.slice(1, -1).replaceAll('\\"', '"');
    if (/["“]/.test(text[position] ?? "")) throw fault("a closing quote");
    if (!/[[{]/.test(text[position] ?? "")) {
      const word = take(BARE)?.[0] ?? "";
      return word === "null" ? null : (parseJson(word) ?? word);
    }
    let depth = 0;
    do {
      const token = take(/"(?:[^"\\]|\\[\s\S])*"|[^"[\]{}]+|[[\]{}]/y)?.[0];
      if (!token) break;
      depth += Number(token === "[" || token === "{") - Number(token === "]" || token === "}");
    } while (depth > 0);
    const value = parseJson(text.slice(start, position));
    if (value !== undefined) return value;
    position = start;
    throw fault("JSON");
  }

  const commands: Command[] = [];
  for (let name = take(COMMAND)?.[1]; name; name = take(COMMAND)?.[1]) {
    const entries: [string, unknown][] = [];
    for (let key = take(PARAMETER)?.[1]; key; key = take(PARAMETER)?.[1])
      entries.push([key, takeValue()]);
    commands.push({ name, arguments: Object.fromEntries(entries) });
    if (commands.length > MAX_COMMANDS) throw fault(`no more than ${MAX_COMMANDS} commands`);
  }
  if (commands.length === 0) return undefined;
  if (text.slice(position).trim()) throw fault("name=value");
  return commands;
}

/** Runs commands in order, with no model, up to the first that fails. Gives the last one's message. */
export async function runCommands(turn: Turn, commands: Command[]): Promise<string> {
  const { reporter } = turn;
  let answer = "";
  for (const command of commands) {
    const call = { ...command, id: newCallId() };
    reporter.call(newId(), call);
    reporter.arguments(call.id, JSON.stringify(call.arguments));
    reporter.endMessage();
    const [result] = await runCalls(turn, [call]);
    turn.signal.throwIfAborted();
    answer = [result?.message, result?.failure?.fix_hint].filter(Boolean).join(" ");
    if (result?.failure) break;
  }
  return cut(answer, 6000);
}
