import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { newId } from "../base/ids.ts";
import { VERSION } from "../base/package.ts";
import { messageOf, Problem } from "../base/problem.ts";
import type { Config } from "../config/index.ts";
import { type ClientOptions, type Server, withServer } from "./connect.ts";

/** The transport's own address is never used: `server` knows where it is, even after a move. */
export function transportTo(
  server: Server,
  path: string,
  session?: string,
): StreamableHTTPClientTransport {
  return new StreamableHTTPClientTransport(new URL("http://server.invalid"), {
    fetch: (_url, init) => server.fetch(path, init),
    requestInit: session ? { headers: { "mcp-session-id": session } } : undefined,
  });
}

/** A client of the MCP server at `--url`, or else of all our toolsets. */
export function withMcpClient(
  options: ClientOptions,
  work: (client: Client) => Promise<void>,
): Promise<void> {
  return withServer(options, async (server) => {
    const { config } = server;
    const client = new Client({ name: "plumbline", version: VERSION });
    try {
      await client.connect(
        config
          ? transportTo(server, "/mcp", await lastingSession(config))
          : transportTo(server, ""),
      );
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
