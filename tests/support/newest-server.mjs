import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

/** Somebody else's server, which is served in MCP 2026-07-28 alone. */
export function newestServer() {
  const server = new McpServer({ name: "tides", version: "1" });
  // Over HTTP, this argument must also be sent as a header.
  const inputSchema = z.object({ port: z.string().meta({ "x-mcp-header": "Port" }) });
  server.registerTool("tides", { inputSchema }, ({ port }) => ({
    content: [],
    structuredContent: Array.from({ length: 200 }, (_, hour) => ({ port, hour })),
  }));
  return server;
}

if (process.argv[1] === import.meta.filename) serveStdio(newestServer, { legacy: "reject" });
