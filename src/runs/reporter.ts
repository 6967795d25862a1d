import { type Event, EventType, type Message, type TokenUsage } from "@ag-ui/core";
import type { Reporter, SavedStep, ToolCall } from "../agent/turn.ts";
import { newId } from "../base/ids.ts";
import type { ValueEntry } from "../state/value-rows.ts";
import type { CallResult } from "../tools/invoke.ts";
import type { ToolEntry } from "../tools/toolbox.ts";
import { Transcript } from "../transcript/transcript.ts";
import type { Activity } from "../wire/activities.ts";
import type { ToolState, Value } from "../wire/values.ts";
import type { LiveLog } from "./live-log.ts";
import { Unfinished } from "./unfinished.ts";

export function toolStateOf(entries: ValueEntry[]): ToolState {
  return Object.fromEntries(
    entries.map(({ key, kind, tool, bytes, seq, name }) => [key, { kind, tool, bytes, seq, name }]),
  );
}

/** The one place that writes AG-UI events for a turn, so that their order is always legal. */
export class EventReporter implements Reporter {
  readonly usages: TokenUsage[] = [];
  readonly #log: Pick<LiveLog, "append" | "save" | "flush">;
  readonly #transcript = new Transcript();
  readonly #unfinished = new Unfinished();
  /** Until the first delta of the run has carried it whole. */
  #unsentState: ToolState | undefined;

  constructor(started: Event, state: ToolState, log: Pick<LiveLog, "append" | "save" | "flush">) {
    this.#log = log;
    this.#unsentState = state;
    this.#transcript.apply(started);
  }

  get messages(): Message[] {
    return this.#transcript.messages;
  }

  text(messageId: string, delta: string): void {
    if (!delta) return;
    if (this.#unfinished.openText !== messageId) {
      this.#emit(...this.#unfinished.textEnd(), {
        type: EventType.TEXT_MESSAGE_START,
        messageId,
        role: "assistant",
      });
    }
    this.#emit({ type: EventType.TEXT_MESSAGE_CONTENT, messageId, delta });
  }

  call(messageId: string, { id, name }: Pick<ToolCall, "id" | "name">): void {
    this.#emit(...this.#unfinished.textEnd(), {
      type: EventType.TOOL_CALL_START,
      toolCallId: id,
      toolCallName: name,
      parentMessageId: messageId,
    });
  }

  arguments(toolCallId: string, delta: string): void {
    if (delta) this.#emit({ type: EventType.TOOL_CALL_ARGS, toolCallId, delta });
  }

  endMessage(): void {
    this.#emit(...this.#unfinished.messageEnds());
  }

  /** Leaves nothing open, however the turn ended. */
  endAll(): void {
    this.#emit(...this.#unfinished.allEnds());
  }

  result(toolCallId: string, result: CallResult, entry?: ToolEntry): void {
    this.#emit(this.#unfinished.result(toolCallId, result));
    if (result.stored.size > 0) this.#stateDelta([...result.stored.values()]);
    for (const activity of entry ? activitiesOf(toolCallId, result, entry) : [])
      this.activity(activity);
  }

  activity(activity: Activity, messageId = newId()): void {
    this.#emit({ type: EventType.ACTIVITY_SNAPSHOT, messageId, ...activity });
  }

  usage(usage: TokenUsage): void {
    this.usages.push(usage);
  }

  checkpoint(step: SavedStep): void {
    this.#log.save(step);
  }

  stored(): Promise<void> {
    return this.#log.flush();
  }

  #stateDelta(stored: Value[]): void {
    const written = toolStateOf(stored);
    const changes = this.#unsentState
      ? [{ path: "/toolState", value: { ...this.#unsentState, ...written } }]
      : Object.entries(written).map(([key, value]) => ({
          path: `/toolState/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`,
          value,
        }));
    this.#unsentState = undefined;
    this.#emit({
      type: EventType.STATE_DELTA,
      delta: changes.map((change) => ({ op: "add", ...change })),
    });
  }

  #emit(...events: Event[]): void {
    for (const event of events) {
      this.#transcript.apply(event);
      this.#unfinished.apply(event);
      this.#log.append(event);
    }
  }
}

function* activitiesOf(
  toolCallId: string,
  result: CallResult,
  entry: ToolEntry,
): Generator<Activity> {
  const { received, stored, mapRevision: revision } = result;
  const call = { toolCallId, tool: entry.tool.name };
  const list = (values: Map<string, Value>) =>
    [...values.values()].map(({ name }) => name).join(", ");
  const each = <Part>(values: Map<string, Value>, part: (value: Value) => Part) =>
    Object.fromEntries([...values].map(([label, value]) => [label, part(value)]));
  const names = each(stored, ({ name }) => name);

  if (received.size > 0) {
    const handles = each(received, ({ key, name, kind, tool }) => ({ key, name, kind, tool }));
    const display = `${call.tool} read ${list(received)}`;
    yield { activityType: "state.consumed", content: { ...call, received: handles, display } };
  }
  if (stored.size > 0) {
    const published = each(stored, ({ key }) => key);
    const display = `${call.tool} stored ${list(stored)}`;
    yield { activityType: "state.published", content: { ...call, published, names, display } };
  }
  if (entry.tool.view && !result.failure && !result.question && !result.scratch) {
    const uri = `ui://${entry.toolset.name}/${entry.tool.view}`;
    const framed = Boolean(entry.toolset.views?.[entry.tool.view]);
    const display = `${call.tool} has the view ${entry.tool.view}`;
    yield { activityType: "mcp.view", content: { ...call, uri, framed, data: { names }, display } };
  }
  if (revision !== undefined) {
    yield { activityType: "map.changed", content: { revision, display: "The map changed" } };
  }
}
