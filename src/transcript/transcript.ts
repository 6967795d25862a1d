import { type AssistantMessage, type Event, EventType, type Message } from "@ag-ui/core";
import { failureIn } from "./calls.ts";

/** Folds one run's events into its messages. A changed message is a new object. */
export class Transcript {
  readonly #messages = new Map<string, Message>();
  readonly #parentOfCall = new Map<string, string>();

  get messages(): Message[] {
    return [...this.#messages.values()];
  }

  apply(event: Event): void {
    switch (event.type) {
      case EventType.RUN_STARTED:
        for (const message of event.input?.messages ?? []) this.#put(message);
        break;
      case EventType.TEXT_MESSAGE_CONTENT: {
        const message = this.#assistant(event.messageId);
        this.#put({ ...message, content: (message.content ?? "") + event.delta });
        break;
      }
      case EventType.TOOL_CALL_START: {
        const message = this.#assistant(event.parentMessageId ?? event.toolCallId);
        const call = { name: event.toolCallName, arguments: "" };
        const earlier = message.toolCalls ?? [];
        this.#parentOfCall.set(event.toolCallId, message.id);
        this.#put({
          ...message,
          toolCalls: [...earlier, { id: event.toolCallId, type: "function", function: call }],
        });
        break;
      }
      case EventType.TOOL_CALL_ARGS: {
        const message = this.#assistant(this.#parentOfCall.get(event.toolCallId) ?? "");
        const toolCalls = message.toolCalls?.map((call) => {
          if (call.id !== event.toolCallId) return call;
          const written = call.function.arguments + event.delta;
          return { ...call, function: { ...call.function, arguments: written } };
        });
        this.#put({ ...message, toolCalls });
        break;
      }
      case EventType.TOOL_CALL_RESULT: {
        const { messageId: id, toolCallId, content, metadata } = event;
        const error = failureIn(event)?.error;
        this.#put({ id, role: "tool", toolCallId, content, metadata, ...(error && { error }) });
        break;
      }
      case EventType.ACTIVITY_SNAPSHOT: {
        const { messageId: id, activityType, content } = event;
        this.#put({ id, role: "activity", activityType, content });
        if (activityType === "answer.grounding" && content.replaces) this.#drop(content.replaces);
        break;
      }
    }
  }

  #put(message: Message): void {
    this.#messages.set(message.id, message);
  }

  #drop(draftId: string): void {
    for (const [id, message] of this.#messages) {
      const isAbout = message.role === "activity" && message.content.messageId === draftId;
      if (id === draftId || isAbout) this.#messages.delete(id);
    }
  }

  #assistant(id: string): AssistantMessage {
    const message = this.#messages.get(id);
    return message?.role === "assistant" ? message : { id, role: "assistant" };
  }
}
