import type { Message, TokenUsage } from "@ag-ui/core";
import type { Database } from "../postgres/database.ts";
import type { Thread } from "../state/threads.ts";
import type { ValueEntry } from "../state/value-rows.ts";
import type { CallResult, InvokeServices } from "../tools/invoke.ts";
import type { ToolServices } from "../tools/services.ts";
import type { Toolbox, ToolEntry } from "../tools/toolbox.ts";
import type { Activity } from "../wire/activities.ts";
import type { ModelChoice } from "../wire/models.ts";

export interface ToolCall {
  id: string;
  name: string;
  arguments: unknown;
}

/** A LangGraph checkpoint, with the channels that changed. One that is empty has no `value`. */
export interface SavedStep {
  checkpoint: { id: string };
  metadata: object;
  changed: Record<string, { version: string; value?: unknown }>;
}

/** Where a turn says what it is doing. */
export interface Reporter {
  text(messageId: string, delta: string): void;
  call(messageId: string, call: Pick<ToolCall, "id" | "name">): void;
  arguments(callId: string, delta: string): void;
  /** Closes the open text and calls. */
  endMessage(): void;
  result(callId: string, result: CallResult, entry?: ToolEntry): void;
  /** An activity with an earlier one's id replaces it. */
  activity(activity: Activity, id?: string): void;
  usage(usage: TokenUsage): void;
  checkpoint(step: SavedStep): void;
  /** Settles once all that has been reported is in the database. */
  stored(): Promise<void>;
  /** This turn's messages so far, the user's first. */
  readonly messages: Message[];
}

/** Everything that one turn works with. */
export interface Turn {
  services: InvokeServices & Pick<ToolServices, "catalog"> & { database: Database };
  thread: Thread;
  runId: string;
  /** What the thread held when the run began. */
  entries: ValueEntry[];
  toolbox: Toolbox;
  /** The messages of each earlier turn, oldest first. */
  history: Message[][];
  reporter: Reporter;
  signal: AbortSignal;
  headers?: Headers;
  modelChoice?: ModelChoice;
}
