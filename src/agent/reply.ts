import { type AIMessage, type BaseMessage, HumanMessage } from "@langchain/core/messages";
import { newCallId, newId } from "../base/ids.ts";
import { Problem } from "../base/problem.ts";
import type { ChatModel, ToolSchema } from "../models/chat-model.ts";
import { fitMessages } from "./history.ts";
import { contextNote, earlierQuestions } from "./note.ts";
import type { Shorthand } from "./shorthands.ts";
import type { Turn } from "./turn.ts";

/** Fewer than prose has, since JSON, figures and other scripts take more tokens. */
const CHARACTERS_PER_TOKEN = 3;
const REPLY_TOKENS = 1500;

export interface ModelRequest {
  model: ChatModel;
  system: string;
  tools: ToolSchema[];
  shorthands: Shorthand[];
}

export interface Reply {
  /** As the stream names it. */
  messageId: string;
  message: AIMessage;
  /** For each shorthand in `message`, by its id, the ids of the calls that it was streamed as. */
  expansions: Map<string, string[]>;
}

/** One model call, streamed to the reporter. */
export async function askModel(
  turn: Turn,
  prompting: ModelRequest,
  current: BaseMessage[],
): Promise<Reply> {
  const { model, system, tools } = prompting;
  const note = await contextNote(turn.thread, current);
  const fixed = system.length + JSON.stringify(tools).length + note.length;
  const characters = (model.contextTokens - REPLY_TOKENS) * CHARACTERS_PER_TOKEN - fixed;

  const streamWith = (history: Turn["history"]) => {
    const { messages, dropped } = fitMessages(history, current, characters);
    const left = turn.history.slice(0, turn.history.length - history.length + dropped);
    const last = new HumanMessage({ name: "context", content: note + earlierQuestions(left) });
    return stream(turn, prompting, [...messages, last]);
  };
  try {
    return await streamWith(turn.history);
  } catch (error) {
    // Our count of tokens is an estimate; the provider's is the one that matters.
    const overflowed = error instanceof Problem && error.kind === "context_overflow";
    if (!overflowed || turn.history.length === 0) throw error;
    return streamWith([]);
  }
}

async function stream(
  turn: Turn,
  { model, system, tools, shorthands }: ModelRequest,
  messages: BaseMessage[],
): Promise<Reply> {
  const { reporter, signal, thread } = turn;
  const messageId = newId();
  const held = new Map<string, HeldCall>();
  for await (const event of model.stream({
    system,
    messages,
    tools,
    cacheKey: thread.id,
    signal,
  })) {
    if (event.type === "text") reporter.text(messageId, event.delta);
    else if (event.type === "call") {
      const shorthand = shorthands.find(({ tool }) => tool.name === event.name);
      if (shorthand) held.set(event.id, { shorthand, text: "" });
      else reporter.call(messageId, event);
    } else if (event.type === "arguments") {
      const call = held.get(event.id);
      if (call) call.text += event.delta;
      else reporter.arguments(event.id, event.delta);
    } else {
      const expansions = new Map(
        [...held].map(([id, call]) => [id, reportExpanded(turn, messageId, id, call)]),
      );
      reporter.endMessage();
      reporter.usage(event.usage);
      return { messageId, message: event.message, expansions };
    }
  }
  throw new Problem(
    "model_failed",
    `${model.label} stopped in the middle of its reply. Try again.`,
  );
}

/** A shorthand's call, which is kept from the stream until its arguments are whole. */
interface HeldCall {
  shorthand: Shorthand;
  text: string;
}

function reportExpanded(
  { reporter }: Turn,
  messageId: string,
  id: string,
  held: HeldCall,
): string[] {
  const calls = held.shorthand.expand(held.text)?.map((step) => ({
    id: newCallId(),
    name: step.name,
    text: JSON.stringify(step.arguments),
  })) ?? [{ id, name: held.shorthand.tool.name, text: held.text }];
  for (const call of calls) {
    reporter.call(messageId, call);
    reporter.arguments(call.id, call.text);
  }
  return calls.map((call) => call.id);
}
