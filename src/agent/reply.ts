import { type AIMessage, type BaseMessage, HumanMessage } from "@langchain/core/messages";
import { newId } from "../base/ids.ts";
import { Problem } from "../base/problem.ts";
import type { ChatModel, ToolSchema } from "../models/chat-model.ts";
import type { Withheld } from "../toolsets/toolbox.ts";
import { fitMessages } from "./history.ts";
import { contextNote, earlierQuestions } from "./note.ts";
import type { Turn } from "./turn.ts";

/** Fewer than prose has, since JSON, figures and other scripts take more tokens. */
const CHARACTERS_PER_TOKEN = 3;
const REPLY_TOKENS = 1500;

export interface Prompting {
  model: ChatModel;
  system: string;
  tools: ToolSchema[];
  withheld: Withheld[];
}

export interface Reply {
  /** As the stream names it. */
  messageId: string;
  message: AIMessage;
}

/** One model call, streamed to the reporter. */
export async function askModel(
  turn: Turn,
  prompting: Prompting,
  current: BaseMessage[],
): Promise<Reply> {
  const { model, system, tools, withheld } = prompting;
  const note = await contextNote(turn.thread, withheld);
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
  { model, system, tools }: Prompting,
  messages: BaseMessage[],
): Promise<Reply> {
  const { reporter, signal, thread } = turn;
  const messageId = newId();
  for await (const event of model.stream({
    system,
    messages,
    tools,
    cacheKey: thread.id,
    signal,
  })) {
    if (event.type === "text") reporter.text(messageId, event.delta);
    else if (event.type === "call") reporter.call(messageId, event);
    else if (event.type === "arguments") reporter.arguments(event.id, event.delta);
    else {
      reporter.endMessage();
      reporter.usage(event.usage);
      return { messageId, message: event.message };
    }
  }
  throw new Problem(
    "model_failed",
    `${model.label} stopped in the middle of its reply. Try again.`,
  );
}
