import type { CallToolResult } from "@modelcontextprotocol/client";
import type { AgentConfig } from "../config/file.ts";
import type { ToolContext, Toolset } from "./tool.ts";

/** In a call's `_meta`: the caller stores results itself, and wants them whole, with no handles. */
export const WHOLE_VALUES_KEY = "plumbline/whole";

export interface OutsideView {
  html: string;
  /** The hosts that it asks to reach, as its server wrote them. */
  csp: unknown;
}

export interface OutsideToolset extends Toolset {
  /** Why it has no tools yet. */
  fault: string | undefined;
  readView(view: string): Promise<OutsideView>;
  /** By the server's own name for the tool, and with its own result. */
  callFromView(
    name: string,
    input: unknown,
    options: Pick<ToolContext, "signal">,
  ): Promise<CallToolResult>;
}

export interface Outside {
  /** As the config or the directory has it. The toolset's own name may have had to differ. */
  declaredAs: string;
  toolset: OutsideToolset;
}

/** Connects the servers that all agents share, and then each agent's own. Names in `taken` are avoided. */
export type ConnectServers = (
  ofAgents: AgentConfig["mcpServers"][],
  taken: Set<string>,
) => Promise<Outside[][]>;

export function isOutside(toolset: Toolset): toolset is OutsideToolset {
  return "callFromView" in toolset;
}

/** In a call's `_meta`: calls that give the same text share a thread, as those of one session do. */
export const SESSION_KEY = "plumbline/session";
