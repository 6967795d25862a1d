import type { Message } from "@ag-ui/core";
import { newCallId, newId } from "../base/ids.ts";
import { parseJson } from "../base/json.ts";
import { Problem, type Question } from "../base/problem.ts";
import { chosenBy } from "../base/question.ts";
import { cut } from "../base/text.ts";
import { titleAfterLink } from "../state/link-title.ts";
import { withDoubts } from "../tools/record.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import { type Call, callsIn } from "../transcript/calls.ts";
import { isLink } from "../transcript/commands.ts";
import { announce, runCalls } from "./calls.ts";
import { HELP, helpOn } from "./help.ts";
import type { Turn } from "./turn.ts";

export interface Command {
  name: string;
  arguments: Record<string, unknown>;
}

const MAX_COMMANDS = 100;
const COMMAND = /\s*\/([\w-]+)(?=\s|$)/y;
const ASKS_FOR_HELP = /^\s*\/help(?:\s+\/?([\w-]+))?\s*$/i;
const PARAMETER = /\s*([\w.-]+)[ \t]*=/y;
const QUOTED = /"(?:[^"\\]|\\[\s\S])*"|'[^']*'(?=\s|$)|“[^”]*”/y;
const BARE = /\S*/y;

/** The `/tool a=1 b="two words"` commands that a message is made of; undefined if it is prose. */
export function parseCommands(text: string): Command[] | undefined {
  const help = ASKS_FOR_HELP.exec(text);
  if (help) return [{ name: HELP, arguments: { on: help[1] } }];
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

/**
 * Runs commands in order, with no model, up to the first that fails or asks, and gives that last
 * call. A turn that goes on after being cut off has done some of them already.
 */
export async function runCommands(turn: Turn, commands: Command[]): Promise<Call | undefined> {
  const made = () => callsIn(turn.reporter.messages);
  for (const command of commands.slice(made().length)) {
    if (made().at(-1)?.failure) break;
    const call = { ...command, id: newCallId() };
    announce(turn, [call]);
    await runCalls(turn, [call]);
    turn.signal.throwIfAborted();
  }
  return made().at(-1);
}

/** A turn of commands ends on what the last of them said, or asked. */
export async function answerWith(turn: Turn, commands: Command[]): Promise<Question | undefined> {
  const [first] = commands;
  if (first?.name === HELP && !turn.toolbox.find(HELP)) {
    turn.reporter.text(newId(), await helpOn(turn.toolbox, first.arguments.on?.toString()));
    return undefined;
  }
  const { message, doubts = [], failure, question } = (await runCommands(turn, commands)) ?? {};
  if (!failure && commands.some(({ name }) => turn.toolbox.find(name)?.tool.loadsLinks))
    await titleAfterLink(turn.services.database, turn.thread);
  const said = failure
    ? [failure.detail, failure.fix_hint].filter(Boolean).join(" ")
    : message && withDoubts(message, doubts);
  turn.reporter.text(newId(), question?.text ?? cut(said ?? "Nothing was done.", 6000));
  return question;
}

/** The commands that a message stands for: its own, a pasted link's, or those that it answers. */
export function commandsIn(
  message: Message,
  history: Message[][],
  toolbox: Toolbox,
): Command[] | undefined {
  const text = String(message.content);
  const name = toolbox.entries.find(({ tool }) => tool.loadsLinks)?.tool.name;
  // A model that asked for a link is waiting to go on with it.
  const { question, failure } = callsIn(history.at(-1) ?? []).at(-1) ?? {};
  if (name && isLink(text) && (!question || failure))
    return [{ name, arguments: { url: text.trim() } }];
  return parseCommands(text) ?? commandsAnswered(message, history, toolbox);
}

/** If `reply` is the button of a command's question: that command as it should be, and those after it. */
function commandsAnswered(
  reply: Message,
  history: Message[][],
  toolbox: Toolbox,
): Command[] | undefined {
  const last = history.at(-1) ?? [];
  const calls = callsIn(last);
  const [asked] = last;
  const { question, failure } = calls.at(-1) ?? {};
  const chosen = question && failure && chosenBy(String(reply.content), question.options);
  if (!chosen || !asked) return undefined;
  const commands = commandsIn(asked, history.slice(0, -1), toolbox);
  const [stopped, ...rest] = commands?.slice(calls.length - 1) ?? [];
  if (!stopped) return undefined;
  if (!chosen.arguments) return [];
  return [{ ...stopped, arguments: { ...stopped.arguments, ...chosen.arguments } }, ...rest];
}
