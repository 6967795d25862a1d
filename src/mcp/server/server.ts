import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import {
  CallToolRequestSchema,
  ErrorCode,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  ListToolsRequestSchema,
  ReadResourceRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { VERSION } from "../../base/package.ts";
import { Problem } from "../../base/problem.ts";
import { WHOLE_VALUES_KEY } from "../../tools/outside.ts";
import type { Caller, Endpoint, McpServices } from "./endpoint.ts";
import { listViews, readResource, VALUE_TEMPLATE } from "./resources.ts";

const RESOURCE_NOT_FOUND = -32002;
const PROGRESS_EVERY_MS = 100;

const INSTRUCTIONS =
  "Tools store their results and give a handle for each, such as @state:places_1.0a1b2c3d4e5f6a7b. " +
  "Pass the whole handle to the next tool, and never copy rows or coordinates. " +
  "In SQL, write the handle in place of a table's name.";

/** The SDK's server for one endpoint and one caller. It lasts for one HTTP request. */
export function createServer(
  services: McpServices,
  endpoint: Endpoint,
  caller: Omit<Caller, "signal">,
): Server {
  const server = new Server(
    { name: endpoint.name, version: VERSION, description: endpoint.description },
    {
      capabilities: { tools: {}, resources: {} },
      instructions: endpoint.toolsets.length > 0 ? INSTRUCTIONS : undefined,
    },
  );
  const refuse = (notFoundCode: number) => (error: unknown) => {
    if (!(error instanceof Problem)) {
      services.log.error({ error }, "An MCP request failed");
      throw new Error("The server failed to answer. Its log has more.");
    }
    const code = error.status === 404 ? notFoundCode : ErrorCode.InvalidParams;
    // An McpError would put its code into the message, where the client adds it again.
    throw Object.assign(new Error(error.message), { code, data: error.toJSON() });
  };

  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: endpoint.tools }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal, sendNotification }) => {
    const progressToken = params._meta?.progressToken;
    let last = { done: Number.NEGATIVE_INFINITY, at: 0 };
    const onProgress: Caller["onProgress"] = (done, total, message) => {
      const isSoon =
        total !== undefined && done < total && Date.now() - last.at < PROGRESS_EVERY_MS;
      // The protocol lets progress only grow.
      if (progressToken === undefined || isSoon || done <= last.done) return;
      last = { done, at: Date.now() };
      const params = { progressToken, progress: done, total, message };
      sendNotification({ method: "notifications/progress", params }).catch(() => {});
    };
    const whole = params._meta?.[WHOLE_VALUES_KEY] === true;
    return endpoint
      .call(params.name, params.arguments, { ...caller, signal, whole, onProgress })
      .catch(refuse(ErrorCode.InvalidParams));
  });

  server.setRequestHandler(ListResourcesRequestSchema, () => ({
    resources: listViews(endpoint.toolsets),
  }));
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({
    resourceTemplates: [VALUE_TEMPLATE],
  }));
  server.setRequestHandler(ReadResourceRequestSchema, ({ params }, { signal }) =>
    readResource(services, endpoint.toolsets, params.uri, { ...caller, signal }).then(
      (content) => ({ contents: [content] }),
      refuse(RESOURCE_NOT_FOUND),
    ),
  );
  return server;
}
