import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { newId } from "../base/ids.ts";
import { messageOf, Problem } from "../base/problem.ts";
import type { Config } from "../config/index.ts";
import { McpClient } from "../mcp/client/client.ts";
import { type ClientOptions, type Server, withServer } from "./connect.ts";

/** The transport's own address is never used: `server` knows where it is, even after a move. */
export function transportTo(
  server: Server,
  path: string,
  session?: string,
): StreamableHTTPClientTransport {
  return new StreamableHTTPClientTransport(new URL("http://server.invalid"), {
    fetch(_url, init) {
      const headers = new Headers(init?.headers);
      if (session) headers.set("mcp-session-id", session);
      return server.fetch(path, { ...init, headers, redirect: "follow" });
    },
  });
}

/** A client of the MCP server at `--url`, or else of all our toolsets. */
export function withMcpClient(
  options: ClientOptions,
  work: (client: McpClient) => Promise<void>,
): Promise<void> {
  return withServer(options, async (server) => {
    const { config } = server;
    const client = new McpClient({ session: config && (await lastingSession(config)) });
    try {
      await client.open(() => transportTo(server, config ? "/mcp" : ""));
      await work(client);
    } catch (error) {
      throw error instanceof Problem ? error : new Problem("mcp_failed", messageOf(error));
    } finally {
      await client.close();
    }
  });
}

/** One for the data folder, so that a command finds `places_1` where the last one left it. */
function lastingSession({ DATA_DIR }: Config): Promise<string> {
  const file = join(DATA_DIR, "cli-session");
  return readFile(file, "utf8").catch(async () => {
    const session = newId();
    await writeFile(file, session);
    return session;
  });
}
