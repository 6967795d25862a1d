import type { TokenUsage } from "@ag-ui/core";
import { AIMessage, HumanMessage } from "@langchain/core/messages";
import { newCallId } from "../../base/ids.ts";
import type { ChatEvent, ChatModel, ChatRequest } from "../chat-model.ts";
import { splitNote } from "../history.ts";
import { nudgeFor, onlyDescribesCall, UNCALLED } from "./nudges.ts";
import { PrintedCallFilter } from "./printed-calls.ts";

type Done = Extract<ChatEvent, { type: "done" }>;

/** All that is done for a small model and would hold a capable one back. */
export function withRepairs(model: ChatModel): ChatModel {
  return {
    ...model,
    lean: true,
    async *stream(request) {
      const first = yield* withPrintedCalls(model, { ...request, advice: nudgeFor(request) });
      if (!first) return;
      const { text, tool_calls } = first.message;
      if (tool_calls?.length || !onlyDescribesCall(text, request)) return yield first;

      const { messages } = request;
      const told = [first.message, new HumanMessage(UNCALLED)];
      const again = messages.toSpliced(splitNote(messages).turns.length, 0, ...told);
      const second = yield* withPrintedCalls(model, { ...request, messages: again }, "\n\n");
      if (!second) return;
      const message = rewritten(second.message, `${text}\n\n${second.message.text}`.trim());
      yield { type: "done", message, usage: added(first.usage, second.usage) };
    },
  };
}

/** One reply, in which a call that was printed as text is a call. Its last event is returned. */
async function* withPrintedCalls(
  model: ChatModel,
  request: ChatRequest,
  gap = "",
): AsyncGenerator<ChatEvent, Done | undefined> {
  const filter = new PrintedCallFilter(request.tools.map(({ name }) => name));
  let text = "";
  function* say(delta: string): Generator<ChatEvent> {
    if (delta) yield { type: "text", delta: text ? delta : gap + delta };
    text += delta;
  }

  for await (const event of model.stream(request)) {
    if (event.type === "text") yield* say(filter.push(event.delta));
    else if (event.type !== "done") yield event;
    else {
      const held = filter.end();
      yield* say(held.text);
      const calls = [...(event.message.tool_calls ?? [])];
      for (const { name, json } of calls.length > 0 ? [] : held.calls) {
        const id = newCallId();
        yield { type: "call", id, name };
        yield { type: "arguments", id, delta: json };
        calls.push({ type: "tool_call", id, name, args: JSON.parse(json) });
      }
      if (held.calls.length === 0) return event;
      // The provider's own fields describe the reply as it was printed.
      return { ...event, message: new AIMessage({ content: text, tool_calls: calls }) };
    }
  }
}

function rewritten({ tool_calls, additional_kwargs }: AIMessage, content: string): AIMessage {
  return new AIMessage({ content, tool_calls, additional_kwargs });
}

function added(first: TokenUsage, second: TokenUsage): TokenUsage {
  const sum = (key: "inputTokens" | "outputTokens" | "totalTokens") =>
    second[key] === undefined ? {} : { [key]: (first[key] ?? 0) + second[key] };
  return { ...second, ...sum("inputTokens"), ...sum("outputTokens"), ...sum("totalTokens") };
}
