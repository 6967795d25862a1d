import { HumanMessage } from "@langchain/core/messages";
import { newId } from "../base/ids.ts";
import { parseJson } from "../base/json.ts";
import { Problem } from "../base/problem.ts";
import { CitationSplitter } from "../citations/split.ts";
import { withDraftAsAnswer } from "./check.ts";
import { type Reply, toMessages } from "./conversation.ts";
import { remembered } from "./memory.ts";
import { contextNote } from "./note.ts";
import type { AgentState, Node, Session } from "./state.ts";
import { checkMessage } from "./verdicts.ts";

/** One model call, streamed to the reporter. */
export const reply: Node = async (state, session) => {
  const { current, earlier, steps } = state;
  try {
    return { current: [...current, await stream(state, session)], steps: steps + 1 };
  } catch (error) {
    session.turn.signal.throwIfAborted();
    const isTooLong = error instanceof Problem && error.kind === "context_overflow";
    if (isTooLong && earlier.length > 0) return { overflowed: true };
    const standing = withDraftAsAnswer(current);
    if (!standing) throw error;
    return { current: standing };
  }
};

export interface Speech {
  /** All that was written, with its citations. */
  readonly written: string;
  write(delta: string): void;
  /** Closes the message, with its calls. */
  end(): void;
}

/** All of the model's text reaches the reader through here, without its citations' queries. */
export function speak({ turn: { reporter }, checker }: Session, messageId: string): Speech {
  const splitter = new CitationSplitter();
  const speech = {
    written: "",
    write(delta: string) {
      speech.written += delta;
      const before = splitter.citations.length;
      reporter.text(messageId, splitter.push(delta));
      for (const [at, citation] of splitter.citations.slice(before).entries())
        checker.start(messageId, citation, before + at);
    },
    end() {
      reporter.text(messageId, splitter.push("", true));
      reporter.endMessage();
    },
  };
  return speech;
}

async function stream(state: AgentState, session: Session): Promise<Reply> {
  const { turn, model, menu, system } = session;
  const { reporter, signal, thread } = turn;
  const note = new HumanMessage({ name: "context", content: await contextNote(session) });
  const messages = [...toMessages(remembered(state, session)), note];
  const tools = menu.schemas(state.current);
  const request = { system, messages, tools, cacheKey: thread.id, signal };

  const id = newId();
  const speech = speak(session, id);
  const written = new Map<string, string>();
  try {
    for await (const event of model.stream(request)) {
      if (event.type === "text") speech.write(event.delta);
      else if (event.type === "call") reporter.call(id, event);
      else if (event.type === "arguments") {
        written.set(event.id, (written.get(event.id) ?? "") + event.delta);
        reporter.arguments(event.id, event.delta);
      } else if (event.type === "done") {
        reporter.usage(event.usage);
        const { tool_calls = [], additional_kwargs: providerFields } = event.message;
        const calls = tool_calls.map(({ id = "", name }) => {
          const given = written.get(id) ?? "{}";
          return { id, name, arguments: parseJson(given) ?? given };
        });
        speech.end();
        return { role: "assistant", id, text: speech.written, calls, providerFields };
      }
    }
    throw new Problem(
      "model_failed",
      `${model.label} stopped in the middle of its reply. Try again.`,
    );
  } catch (error) {
    // The reader keeps what was said before a Stop or a failure, so that is checked too.
    speech.end();
    if (speech.written.trim()) await checkMessage(session, { id, text: speech.written });
    throw error;
  }
}
