import { HumanMessage } from "@langchain/core/messages";
import { readPrompt } from "../base/package.ts";
import { Problem } from "../base/problem.ts";
import { count, cut } from "../base/text.ts";
import { type Entry, isReply, sizeOf } from "./conversation.ts";
import { noteBytes } from "./note.ts";
import type { AgentState, Node, Session, Summary } from "./state.ts";
import { sizeOfTools } from "./tool-menu.ts";

const SUMMARISE = readPrompt("summarise");

/** Fewer than prose has, since JSON and figures take more tokens. */
const BYTES_PER_TOKEN = 3;
const MAX_REPLY_TOKENS = 16_000;
/** Of the room for the conversation, what each half of a summary may take. */
const SUMMARY_SHARE = 1 / 8;
/** Summarising frees more than it must, so that it is rare and the cached prompt lasts. */
const KEPT_SHARE = 1 / 2;
const MAX_QUOTED_CHARACTERS = 600;
const SHORTENED_RESULT = 300;

/** The bytes left for the conversation by the reply, the system prompt, the tools and the note. */
function roomFor(state: AgentState, { model, menu, system }: Session): number {
  const replyTokens = Math.min(model.contextTokens / 8, MAX_REPLY_TOKENS);
  const fixed = system.length + sizeOfTools(menu.schemas(state.current)) + noteBytes(model);
  return Math.floor((model.contextTokens - replyTokens) * BYTES_PER_TOKEN - fixed);
}

function opening(summary: Summary | null): Entry[] {
  if (!summary) return [];
  const lines = [
    "<earlier_turns>",
    "From Plumbline: a summary of turns that are no longer shown. Their values are still stored.",
    summary.notes,
    "What the user said in them, oldest first:",
    ...summary.said.map((text) => `- ${JSON.stringify(text)}`),
    "</earlier_turns>",
  ];
  return [{ role: "user", text: lines.join("\n") }];
}

export function needsSummary(state: AgentState, session: Session): boolean {
  const { summary, earlier, current, overflowed } = state;
  if (earlier.length === 0) return false;
  const size = sizeOf([...opening(summary), ...earlier.flat(), ...current]);
  return overflowed || size > roomFor(state, session);
}

/** What the model is sent. A turn that is too long by itself has its oldest results shortened. */
export function remembered(state: AgentState, session: Session): Entry[] {
  const entries = [...opening(state.summary), ...state.earlier.flat(), ...state.current];
  let excess = sizeOf(entries) - roomFor(state, session);
  const fitted = entries.map((entry, index) => {
    if (excess <= 0 || index === entries.length - 1) return entry;
    const short = shortened(entry);
    excess -= sizeOf([entry]) - sizeOf([short]);
    return short;
  });
  if (excess <= 0) return fitted;
  throw new Problem(
    "context_overflow",
    "This turn no longer fits in the model's context. Send a shorter message, attach long data as a file, or raise MODEL_CONTEXT_TOKENS.",
  );
}

function shortened(entry: Entry): Entry {
  if (!isReply(entry)) return entry;
  const calls = entry.calls.map(({ result, ...call }) => {
    if (!result || result.text.length <= 2 * SHORTENED_RESULT) return { ...call, result };
    const text = `${cut(result.text, SHORTENED_RESULT)} (the rest is left out to save room)`;
    return { ...call, result: { ...result, text } };
  });
  return { ...entry, calls };
}

/** Folds the oldest turns into the summary. */
export const summarise: Node = async (state, session) => {
  const room = roomFor(state, session);
  const leaving = [...state.earlier];
  const earlier: Entry[][] = [];
  let free = state.overflowed ? 0 : room * KEPT_SHARE - sizeOf(state.current);
  while (leaving.length > 1) {
    free -= sizeOf(leaving.at(-1) ?? []);
    if (free < 0) break;
    earlier.unshift(...leaving.splice(-1));
  }

  const share = Math.max(Math.floor(room * SUMMARY_SHARE), MAX_QUOTED_CHARACTERS);
  const turns = leaving.length;
  const display = `Summarising ${count(turns, "earlier turn")} to make room`;
  session.turn.reporter.activity({ activityType: "memory.summary", content: { turns, display } });
  let notes = state.summary?.notes ?? "";
  for (const part of inParts(leaving.map(transcribe), session.model.contextTokens))
    notes = cut((await rewrite(notes, part, share, session)) || notes, share);

  const said = leaving.flat().flatMap((entry) => (isReply(entry) ? [] : entry.text));
  const quoted = [
    ...(state.summary?.said ?? []),
    ...said.map((text) => cut(text, MAX_QUOTED_CHARACTERS)),
  ];
  return { summary: { notes, said: within(quoted, share) }, earlier, overflowed: false };
};

function transcribe(turn: Entry[]): string {
  const lines = turn.flatMap((entry) => {
    if (!isReply(entry)) return `User: ${entry.text}`;
    const calls = entry.calls.map(({ name, arguments: given, result }) => {
      const outcome = cut(result?.text ?? "stopped", SHORTENED_RESULT);
      return `Call: ${name} ${cut(JSON.stringify(given), 1000)} → ${JSON.stringify(outcome)}`;
    });
    return entry.text ? [`Assistant: ${entry.text}`, ...calls] : calls;
  });
  return lines.join("\n");
}

/** Joins texts into as few parts as it can, each of at most `bytes`, or a little over. */
function inParts(texts: string[], bytes: number): string[] {
  const parts: string[] = [];
  for (const text of texts.map((each) => cut(each, bytes))) {
    const joined = `${parts.at(-1)}\n\n${text}`;
    if (parts.length > 0 && Buffer.byteLength(joined) <= bytes) parts[parts.length - 1] = joined;
    else parts.push(text);
  }
  return parts;
}

/** The first and the latest, in turn, as far as they fit: terms are set early and changed late. */
function within(texts: string[], bytes: number): string[] {
  const fromAnEnd = (index: number) => Math.min(index, texts.length - 1 - index);
  const kept = new Set<number>();
  let free = bytes;
  for (const index of [...texts.keys()].sort((a, b) => fromAnEnd(a) - fromAnEnd(b))) {
    const size = Buffer.byteLength(texts[index] ?? "") + 5;
    if (size > free) continue;
    free -= size;
    kept.add(index);
  }
  return texts.filter((_, index) => kept.has(index));
}

async function rewrite(
  notes: string,
  turns: string,
  bytes: number,
  { model, turn }: Session,
): Promise<string> {
  const words = Math.min(Math.floor(bytes / 8), 1000);
  const request = {
    system: SUMMARISE.replace("{words}", String(words)),
    messages: [new HumanMessage(`<notes>\n${notes}\n</notes>\n<turns>\n${turns}\n</turns>`)],
    tools: [],
    cacheKey: turn.thread.id,
    signal: turn.signal,
  };
  for await (const event of model.stream(request)) {
    if (event.type !== "done") continue;
    turn.reporter.usage(event.usage);
    return event.message.text.trim();
  }
  return "";
}
