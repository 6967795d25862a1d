import { EventType } from "@ag-ui/core";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { z } from "zod";
import { newId } from "../../base/ids.ts";
import { describeIssues, Problem } from "../../base/problem.ts";
import type { Config } from "../../config/index.ts";
import { TurnDigest } from "../../transcript/digest.ts";
import { asResult, type Caller, type Endpoint, type McpServices } from "./endpoint.ts";
import { sessionThreadName } from "./handles.ts";
import { announce, describeValue } from "./result.ts";

const input = z.object({
  message: z.string().describe("What to ask"),
  session_id: z.string().max(200).nullish().describe("From an earlier reply, to go on from it"),
});

const output = z.looseObject({
  content: z.string().optional().describe("The answer"),
  session_id: z.string().optional(),
  unsupported: z.array(z.string()).optional().describe("Figures that are not traced to data"),
});

export function exposedAgents({ MCP_EXPOSED_AGENTS, file }: Config): string[] {
  return MCP_EXPOSED_AGENTS.filter((name) => !file.agents[name]?.disabled);
}

/** One agent as the tool `call_{name}_agent`. */
export function agentEndpoint(services: McpServices, name: string): Endpoint {
  const agent = exposedAgents(services.config).includes(name) && services.config.file.agents[name];
  if (!agent) {
    const detail = `No agent ${JSON.stringify(name)} is served. It must be in MCP_EXPOSED_AGENTS, and not disabled.`;
    throw new Problem("not_found", detail, { status: 404 });
  }
  const tool = {
    name: `call_${name}_agent`,
    description: agent.description,
    inputSchema: schemaOf(input),
    outputSchema: schemaOf(output),
    annotations: { destructiveHint: false, openWorldHint: true },
  };
  return {
    name,
    description: agent.description,
    toolsets: [],
    tools: [tool],
    async call(asked, given, caller) {
      if (asked === tool.name) return asResult(() => converse(services, name, given, caller));
      throw new Problem("unknown_tool", `The only tool here is ${tool.name}.`, { status: 404 });
    },
  };
}

function schemaOf(schema: z.ZodObject) {
  const { properties, required } = z.toJSONSchema(schema, { io: "input" });
  const described = Object.entries(properties ?? {}).map(([key, item]) => [key, Object(item)]);
  return { type: "object" as const, properties: Object.fromEntries(described), required };
}

async function converse(
  { runs, threads }: McpServices,
  agent: string,
  given: unknown,
  { owner, headers, signal, onProgress }: Caller,
): Promise<CallToolResult> {
  const { data, error } = input.safeParse(given ?? {});
  if (error) throw new Problem("invalid_arguments", describeIssues(error));
  const sessionId = data.session_id || newId();
  const threadId = sessionThreadName(owner, `agents/${agent}/${sessionId}`);
  const message = { text: data.message };
  const run = await runs.start({ owner, threadId, agent, message, headers, hidden: true });
  const thread = await threads.open(owner, threadId);

  const turn = new TurnDigest();
  let steps = 0;
  for await (const batch of run.events(signal)) {
    for (const { event } of batch) {
      turn.apply(event);
      if (event.type === EventType.TOOL_CALL_START)
        onProgress?.(++steps, undefined, event.toolCallName);
    }
  }
  if (signal.aborted) await runs.cancel(thread, run.runId);
  if (turn.failure) throw new Problem(turn.failure.error, turn.failure.detail);

  const { answer, markedAnswer, unsupported, claims } = turn;
  const made = await Promise.all(turn.stored.map((name) => thread.values.get(name)));
  const remarks = [...made.map((value) => announce(thread, value)), `session_id: ${sessionId}`];
  const values = Object.fromEntries(
    made.map((value) => [value.name, describeValue(thread, value)]),
  );
  return {
    content: [markedAnswer, remarks.join("\n")].map((text) => ({ type: "text", text })),
    structuredContent: { content: answer, session_id: sessionId, unsupported, claims, values },
  };
}
