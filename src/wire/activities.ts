import type { Claim } from "./claims.ts";
import type { ValueKind } from "./values.ts";

/** The content of each kind of activity, less the `display` line that all of them have. */
export interface ActivityContents {
  "state.published": {
    toolCallId: string;
    tool: string;
    published: Record<string, string>;
    /** The short name of each field in `published`. */
    names: Record<string, string>;
  };
  /** Scratch values that are to be shown after all. */
  "state.presented": { names: string[] };
  "state.consumed": {
    toolCallId: string;
    tool: string;
    received: Record<string, { key: string; name: string; kind: ValueKind; tool: string }>;
  };
  /** `framed`: the toolset brought its own HTML, where ours are drawn by the page itself. */
  "mcp.view": { toolCallId: string; tool: string; uri: string; framed: boolean; data?: unknown };
  "tools.withheld": { tools: { tool: string; reason: string }[] };
  "map.changed": { revision: number };
  "tool.progress": { toolCallId: string; done: number; total: number };
  /** A model or a service asked for a wait. It is sent again when the wait ends. */
  "run.waiting": { waiting: boolean; display: string };
  /** That many old turns are being summarised, to make room in the model's context. */
  "memory.summary": { turns: number };
  "answer.citations": { ids: string[] };
  /** `replaces`: the draft that this message mends, which then leaves the thread with its claims. */
  "answer.grounding": { messageId: string; claims: Claim[]; replaces?: string };
}

export type ActivityType = keyof ActivityContents;

export type Activity = {
  [Type in ActivityType]: {
    activityType: Type;
    content: ActivityContents[Type] & { display: string };
  };
}[ActivityType];
