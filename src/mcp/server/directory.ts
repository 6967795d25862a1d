import { z } from "zod";
import { asSchema } from "../../tools/lenient.ts";
import { isOutside } from "../../tools/outside.ts";
import { HANDLE_KEYWORD, type Toolset } from "../../tools/tool.ts";
import { exposedAgents } from "./agents.ts";
import { type McpServices, whyUnconfigured } from "./endpoint.ts";

const names = z.array(z.string());

const standingSchema = z.object({
  status: z.enum(["ok", "not_configured", "unreachable"]),
  /** What would mend it. */
  detail: z.string().optional(),
  tools: names,
  credential_headers: names,
});

export const toolsetHealthSchema = standingSchema.extend({
  state: z.object({
    produces: names.describe("The keys that its tools write"),
    not_authored: names.describe("tool.parameter, for each that takes only a stored value"),
  }),
});

export const directorySchema = z.object({
  connections: z.record(z.string(), z.object({ transport: z.string(), url: z.string() })),
  toolsets: z.array(standingSchema.extend({ name: z.string(), url: z.string() })),
  agents: z.array(z.object({ name: z.string(), url: z.string() })),
});

async function standingOf(toolset: Toolset): Promise<z.output<typeof standingSchema>> {
  const tools = toolset.tools.map(({ name }) => name);
  const listed = { tools, credential_headers: toolset.credentialHeaders ?? [] };
  if (isOutside(toolset) && toolset.fault)
    return { status: "unreachable", detail: toolset.fault, ...listed };
  const obstacle = await whyUnconfigured(toolset);
  return { status: obstacle ? "not_configured" : "ok", detail: obstacle?.message, ...listed };
}

export async function toolsetHealth(
  toolset: Toolset,
): Promise<z.output<typeof toolsetHealthSchema>> {
  const produces = toolset.tools.flatMap(({ name, stores = {} }) =>
    Object.keys(stores).map((field) => `${toolset.name}/${name}/${field}`),
  );
  const notAuthored = toolset.tools.flatMap(({ name, inputSchema }) =>
    Object.entries(inputSchema.properties ?? {})
      .filter(([, schema]) => {
        const rule = asSchema(schema)[HANDLE_KEYWORD];
        return rule && !asSchema(rule).orText;
      })
      .map(([parameter]) => `${name}.${parameter}`),
  );
  const standing = await standingOf(toolset);
  // This needs no login, and an outside server's fault quotes what that server wrote.
  const detail = isOutside(toolset) ? undefined : standing.detail;
  return { ...standing, detail, state: { produces, not_authored: notAuthored } };
}

/** Every toolset, and under `connections` those that a client can use just now. */
export async function directory(
  { profiles, config }: McpServices,
  origin: string,
): Promise<z.output<typeof directorySchema>> {
  const toolsets = await Promise.all(
    profiles.toolbox.toolsets.map(async (toolset) => ({
      name: toolset.name,
      url: `${origin}/${toolset.name}/mcp`,
      ...(await standingOf(toolset)),
    })),
  );
  const connections = toolsets
    .filter(({ status }) => status === "ok")
    .map(({ name, url }) => [name, { transport: "streamable_http", url }]);
  const agents = exposedAgents(config).map((name) => ({
    name,
    url: `${origin}/agents/${name}/mcp`,
  }));
  return { connections: Object.fromEntries(connections), toolsets, agents };
}
