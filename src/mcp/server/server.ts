import { ProtocolError, ProtocolErrorCode, Server } from "@modelcontextprotocol/server";
import { VERSION } from "../../base/package.ts";
import { Problem } from "../../base/problem.ts";
import { SESSION_KEY, WHOLE_VALUES_KEY } from "../../tools/outside.ts";
import type { Caller, Endpoint, McpServices } from "./endpoint.ts";
import { listViews, readResource, VALUE_TEMPLATE } from "./resources.ts";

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
  const refuse = (uri?: string) => (error: unknown) => {
    if (!(error instanceof Problem)) {
      services.log.error({ error }, "An MCP request failed");
      throw new Error("The server failed to answer. Its log has more.");
    }
    // A `uri` marks the error as a missing resource.
    const data = error.status === 404 && uri ? { uri } : error.toJSON();
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, error.message, data);
  };

  server.setRequestHandler("tools/list", () => ({ tools: endpoint.tools }));
  server.setRequestHandler("tools/call", ({ params }, { mcpReq: { signal, notify } }) => {
    const progressToken = params._meta?.progressToken;
    let last = { done: Number.NEGATIVE_INFINITY, at: 0 };
    const onProgress: Caller["onProgress"] = (done, total, message) => {
      const isSoon =
        total !== undefined && done < total && Date.now() - last.at < PROGRESS_EVERY_MS;
      // The protocol lets progress only grow.
      if (progressToken === undefined || isSoon || done <= last.done) return;
      last = { done, at: Date.now() };
      const params = { progressToken, progress: done, total, message };
      notify({ method: "notifications/progress", params }).catch(() => {});
    };
    const whole = params._meta?.[WHOLE_VALUES_KEY] === true;
    const named = params._meta?.[SESSION_KEY];
    const session = typeof named === "string" && named ? named : caller.session;
    return endpoint
      .call(params.name, params.arguments, { ...caller, session, signal, whole, onProgress })
      .catch(refuse());
  });

  server.setRequestHandler("resources/list", () => ({
    resources: listViews(endpoint.toolsets),
  }));
  server.setRequestHandler("resources/templates/list", () => ({
    resourceTemplates: [VALUE_TEMPLATE],
  }));
  server.setRequestHandler("resources/read", ({ params }, { mcpReq: { signal } }) =>
    readResource(services, endpoint.toolsets, params.uri, { ...caller, signal }).then(
      (content) => ({ contents: [content] }),
      refuse(params.uri),
    ),
  );
  return server;
}
