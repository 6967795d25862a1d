import { type Event, EventType } from "@ag-ui/core";
import { newId } from "../base/ids.ts";
import { type CallResult, failed, interrupted } from "../tools/invoke.ts";
import { recordOf } from "../tools/record.ts";

/** Follows a run's events to know what it has opened and not yet closed. */
export class Unfinished {
  #text: string | undefined;
  readonly #calls = new Set<string>();
  /** The tool of each call that has no result yet. */
  readonly #unanswered = new Map<string, string>();

  get openText(): string | undefined {
    return this.#text;
  }

  apply(event: Event): void {
    if (event.type === EventType.TEXT_MESSAGE_START) this.#text = event.messageId;
    if (event.type === EventType.TEXT_MESSAGE_END) this.#text = undefined;
    if (event.type === EventType.TOOL_CALL_END) this.#calls.delete(event.toolCallId);
    if (event.type === EventType.TOOL_CALL_RESULT) this.#unanswered.delete(event.toolCallId);
    if (event.type === EventType.TOOL_CALL_START) {
      this.#calls.add(event.toolCallId);
      this.#unanswered.set(event.toolCallId, event.toolCallName);
    }
  }

  textEnd(): Event[] {
    return this.#text ? [{ type: EventType.TEXT_MESSAGE_END, messageId: this.#text }] : [];
  }

  messageEnds(): Event[] {
    const calls = [...this.#calls].map(
      (toolCallId): Event => ({ type: EventType.TOOL_CALL_END, toolCallId }),
    );
    return [...this.textEnd(), ...calls];
  }

  /** Closes everything, and gives each call still running the result "interrupted". */
  allEnds(): Event[] {
    const stopped = [...this.#unanswered.keys()].map((id) =>
      this.result(id, failed(interrupted())),
    );
    return [...this.messageEnds(), ...stopped];
  }

  result(toolCallId: string, result: CallResult): Event {
    return {
      type: EventType.TOOL_CALL_RESULT,
      messageId: newId(),
      toolCallId,
      content: result.text,
      role: "tool",
      metadata: { call: recordOf(toolCallId, this.#unanswered.get(toolCallId) ?? "", result) },
    };
  }
}
