import type { CallToolResult, Tool as McpTool } from "@modelcontextprotocol/server";
import { newCallId } from "../../base/ids.ts";
import { Problem } from "../../base/problem.ts";
import type { RunServices, Runs } from "../../runs/runs.ts";
import { invoke } from "../../tools/invoke.ts";
import type { Toolset } from "../../tools/tool.ts";
import { Toolbox } from "../../tools/toolbox.ts";
import { declare } from "./declaration.ts";
import { placeCall } from "./handles.ts";
import { literalStore } from "./literals.ts";
import { failureResult, toMcpResult } from "./result.ts";

export interface McpServices extends RunServices {
  runs: Runs;
}

export interface Caller {
  owner: string;
  /** Calls of one session share a hidden thread. */
  session: string;
  headers: Headers;
  signal: AbortSignal;
  /** A program that wants results whole, however large. */
  whole?: boolean;
  onProgress?(done: number, total?: number, message?: string): void;
}

/** What one MCP path serves, whichever way it is spoken to. */
export interface Endpoint {
  name: string;
  description: string;
  /** Those whose views it serves. */
  toolsets: readonly Toolset[];
  tools: McpTool[];
  /** Throws `unknown_tool`. Any other failure is a result. */
  call(name: string, given: unknown, caller: Caller): Promise<CallToolResult>;
}

/** The Problem `not_configured`, if that is what stops every one of its tools. */
export async function whyUnconfigured({ tools }: Toolset): Promise<Problem | undefined> {
  let first: Problem | undefined;
  for (const tool of tools) {
    const reason = await tool.unavailable?.();
    if (!(reason instanceof Problem) || reason.kind !== "not_configured") return undefined;
    first ??= reason;
  }
  return first;
}

export function findToolset({ profiles }: McpServices, name: string): Toolset {
  const { toolsets } = profiles.toolbox;
  const found = toolsets.find((toolset) => toolset.name === name);
  if (found) return found;
  const known = toolsets.map((toolset) => toolset.name).join(", ");
  const detail = `There is no toolset ${JSON.stringify(name)}. There are: ${known}.`;
  throw new Problem("not_found", detail, { status: 404 });
}

/** Throws with 503, naming the setting, for a toolset that is not configured. */
export async function toolsetEndpoint(services: McpServices, name: string): Promise<Endpoint> {
  const toolset = findToolset(services, name);
  const obstacle = await whyUnconfigured(toolset);
  if (obstacle) throw new Problem(obstacle.kind, obstacle.message, { status: 503 });
  return endpointOf(services, toolset, [toolset]);
}

export async function wholeEndpoint(services: McpServices): Promise<Endpoint> {
  const { toolsets } = services.profiles.toolbox;
  const obstacles = await Promise.all(toolsets.map(whyUnconfigured));
  const about = {
    name: "plumbline",
    description: "Places, spatial SQL, imagery, maps and charts.",
  };
  return endpointOf(
    services,
    about,
    toolsets.filter((_, index) => !obstacles[index]),
  );
}

function endpointOf(
  services: McpServices,
  { name, description }: Pick<Endpoint, "name" | "description">,
  toolsets: Toolset[],
): Endpoint {
  const toolbox = new Toolbox(toolsets);
  return {
    name,
    description,
    toolsets,
    get tools() {
      return toolbox.entries.map(declare);
    },
    async call(tool, given, caller) {
      const entry = toolbox.find(tool);
      if (!entry) throw toolbox.unknown(tool);
      const { signal, headers, onProgress, whole = false } = caller;
      return asResult(async () => {
        const placed = await placeCall(services.threads, caller, given);
        const { thread } = placed;
        const storeLiteral = literalStore(services, thread, signal);
        const call = { ...entry, ...placed, signal, headers, onProgress, storeLiteral };
        const result = await invoke(services, { ...call, callId: newCallId() });
        return toMcpResult(services, { entry, thread, result, whole });
      });
    },
  };
}

/** A Problem is something that the caller's model can act on, so it is a result. */
export function asResult(work: () => Promise<CallToolResult>): Promise<CallToolResult> {
  return work().catch((error) =>
    error instanceof Problem ? failureResult(error.toJSON()) : Promise.reject(error),
  );
}
