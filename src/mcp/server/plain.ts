import { z } from "zod";
import { isRecord } from "../../base/json.ts";
import { VERSION } from "../../base/package.ts";
import { Problem } from "../../base/problem.ts";
import type { Caller, Endpoint } from "./endpoint.ts";

/** MATE's routes: the same three methods as plain JSON, with no session and no stream. */
export const PLAIN_METHODS = ["initialize", "tools/list", "tools/call"] as const;

export type PlainMethod = (typeof PLAIN_METHODS)[number];

const UNKNOWN_TOOL = -32601;
const INVALID_PARAMS = -32602;
const INTERNAL_ERROR = -32603;

const ERROR_CODES: Record<string, number> = {
  invalid_arguments: INVALID_PARAMS,
  handle_required: INVALID_PARAMS,
  tool_failed: INTERNAL_ERROR,
};

const callSchema = z.object({ name: z.string(), arguments: z.unknown().optional() });
const storedSchema = z
  .record(z.string(), z.object({ handle: z.string(), uri: z.string(), kind: z.string() }))
  .catch({});

export async function answerPlainly(
  endpoint: Endpoint,
  method: PlainMethod,
  body: unknown,
  caller: Caller,
): Promise<object> {
  const { id = null, params = body } = isRecord(body) ? body : {};
  const reply = (outcome: object) => ({ jsonrpc: "2.0", id, ...outcome });
  const refusal = (code: number, message: unknown) => reply({ error: { code, message } });
  if (method === "tools/list") return reply({ result: { tools: endpoint.tools } });
  if (method === "initialize") {
    const serverInfo = { name: endpoint.name, version: VERSION };
    return reply({
      result: { protocolVersion: "2024-11-05", capabilities: { tools: {} }, serverInfo },
    });
  }

  const { data: asked } = callSchema.safeParse(params);
  if (!asked) return refusal(INVALID_PARAMS, 'Send {"params": {"name": …, "arguments": {…}}}.');
  try {
    const result = await endpoint.call(asked.name, asked.arguments, { ...caller, whole: true });
    const data = isRecord(result.structuredContent) ? result.structuredContent : {};
    const { error, detail } = data;
    const code = result.isError && ERROR_CODES[String(error)];
    if (code) return refusal(code, detail);
    const content = result.content.filter(({ type }) => type === "text");
    return reply({ result: { content, raw_result: rawResult(data, result.isError) } });
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return refusal(UNKNOWN_TOOL, error.message);
  }
}

/** MATE's clients look for one flat object, which says in two ways whether the call worked. */
function rawResult(data: Record<string, unknown>, isError = false): object {
  if (isError) {
    const { error: error_type, detail, fix_hint } = data;
    return {
      success: false,
      status: "error",
      error: detail,
      error_message: detail,
      error_type,
      fix_hint,
    };
  }
  const parts = Object.entries(storedSchema.parse(data.values)).flatMap(([field, value]) => {
    const content = data[field];
    if (!isRecord(content) || value.kind === "layer") return [];
    const isImage = value.kind === "image";
    return [{ ...content, ...(isImage && { artifact: value.handle, image_access: value.uri }) }];
  });
  return Object.assign({ success: true, status: "success" }, ...parts.reverse(), data);
}

/** What a GET of the path itself gives. */
export function describeEndpoint({ name, description, tools }: Endpoint, path: string): object {
  return {
    name,
    version: VERSION,
    description,
    tools: tools.length,
    endpoints: {
      health: `${path}/health`,
      sse: `${path}/sse`,
      tools_list: `${path}/tools/list`,
      tools_call: `${path}/tools/call`,
      initialize: `${path}/initialize`,
    },
    available_tools: tools.map((tool) => tool.name),
  };
}
