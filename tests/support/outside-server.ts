import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { newId } from "../../src/base/ids.ts";
import { startLoopback } from "./loopback.ts";
import { outsideServer } from "./outside-tools.mjs";

/** An outside server over HTTP, with sessions, and at `/` a directory that lists it as `keyed`. */
export async function startOutsideServer(names) {
  const sessions = new Map();
  const state = { isDown: false };
  const loopback = await startLoopback(async (request) => {
    if (state.isDown) return new Response("down", { status: 502 });
    if (new URL(request.url).pathname === "/") {
      return Response.json({
        connections: { keyed: { transport: "streamable_http", url: `${loopback.url}/mcp` } },
        toolsets: [{ name: "keyed", credential_headers: ["X-User-Key", "Authorization"] }],
      });
    }
    const id = request.headers.get("mcp-session-id");
    if (id) return sessions.get(id)?.handleRequest(request) ?? new Response("", { status: 404 });
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: newId,
      onsessioninitialized: (id) => void sessions.set(id, transport),
    });
    await outsideServer(names).connect(transport);
    return transport.handleRequest(request);
  });
  return Object.assign(state, loopback, {
    mcp: `${loopback.url}/mcp`,
    forgetSessions: () => sessions.clear(),
  });
}
