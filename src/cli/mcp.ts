import { once } from "node:events";
import type { Command } from "commander";
import { newId } from "../base/ids.ts";
import { messageOf } from "../base/problem.ts";
import { type ClientOptions, clientCommand, type Server, succeed, withServer } from "./connect.ts";

const INTERNAL_ERROR = -32603;

export function mcpCommand(): Command {
  return clientCommand("mcp", "a Plumbline server to pass messages on to")
    .description("Serve MCP over standard input and output")
    .argument("[toolset]", "one toolset, or agents/NAME; by default all toolsets")
    .action((toolset: string | undefined, options: ClientOptions) =>
      withServer({ ...options, lasting: true }, (server) =>
        relay(server, toolset ? `/${toolset}/mcp` : "/mcp"),
      ),
    );
}

/** Passes messages to and from the HTTP endpoint, so that both transports are one server. */
async function relay(server: Server, path: string): Promise<void> {
  await succeed(server, path);
  const [{ StdioServerTransport }, { isJSONRPCRequest }, { transportTo }] = await Promise.all([
    import("@modelcontextprotocol/server/stdio"),
    import("@modelcontextprotocol/client"),
    import("./mcp-client.ts"),
  ]);
  const [stdio, http] = [new StdioServerTransport(), transportTo(server, path, newId())];
  /** By request id. A script may close its end of the pipe before it has been answered. */
  const unanswered = new Map<unknown, AbortController>();
  const replies = new EventTarget();
  const settle = (id: unknown) =>
    unanswered.delete(id) && replies.dispatchEvent(new Event("settled"));

  http.onmessage = async (message) => {
    await stdio.send(message);
    if ("id" in message) settle(message.id);
  };
  stdio.onmessage = (message) => {
    if ("method" in message && message.method === "notifications/cancelled") {
      // Hanging up stops a request in every revision.
      unanswered.get(message.params?.requestId)?.abort();
      return settle(message.params?.requestId);
    }
    const request = new AbortController();
    if (isJSONRPCRequest(message)) unanswered.set(message.id, request);
    http.send(message, { requestSignal: request.signal }).catch((thrown) => {
      if (!isJSONRPCRequest(message) || request.signal.aborted) return;
      const error = { code: INTERNAL_ERROR, message: messageOf(thrown) };
      http.onmessage?.({ jsonrpc: "2.0", id: message.id, error });
    });
  };

  const finished = once(process.stdin, "end").then(async () => {
    while (unanswered.size > 0) await once(replies, "settled");
  });
  await Promise.all([http.start(), stdio.start()]);
  const hostGone = once(process.stdout, "error");
  await Promise.race([finished, hostGone, once(process, "SIGTERM"), once(process, "SIGINT")]);
  await Promise.all([http.close(), stdio.close()]);
}
