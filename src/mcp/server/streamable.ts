import { createHash } from "node:crypto";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import {
  CancelledNotificationSchema,
  isInitializeRequest,
  isJSONRPCRequest,
} from "@modelcontextprotocol/sdk/types.js";
import type { Caller, Endpoint, McpServices } from "./endpoint.ts";
import { createServer } from "./server.ts";

const CANCEL_NOTICE = "mcp-cancel";

export interface Exchange {
  request: Request;
  body: unknown;
  caller: Caller;
  /** Settles when the reply has been sent, or the client has gone. */
  ended: Promise<unknown>;
}

/**
 * Streamable HTTP with nothing kept between requests, so that any process can take any of them.
 * A session's id only names its thread, and a cancellation is told to every process.
 */
export function streamableHttp(services: McpServices) {
  const running = new Map<string, () => unknown>();
  services.database.listen((notice) => {
    const [verb, key] = JSON.parse(notice);
    if (verb === CANCEL_NOTICE) running.get(key)?.();
  });

  return async (endpoint: Endpoint, exchange: Exchange): Promise<Response> => {
    const { request, body, caller, ended } = exchange;
    const messages = [body].flat();
    const keyOf = (requestId: unknown) =>
      createHash("sha256")
        .update(JSON.stringify([caller.owner, caller.session, requestId]))
        .digest("hex");

    const headers = new Headers(request.headers);
    const enableJsonResponse = !headers.get("accept")?.includes("text/event-stream");
    headers.set("accept", "application/json, text/event-stream");
    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse });
    await createServer(services, endpoint, caller).connect(transport);

    // Closing aborts the handlers and sends nothing more, as the protocol asks of a cancellation.
    const stop = () => transport.close();
    const keys = messages.filter(isJSONRPCRequest).map(({ id }) => keyOf(id));
    for (const key of keys) running.set(key, stop);
    void ended.then(() => {
      for (const key of keys) if (running.get(key) === stop) running.delete(key);
      return stop();
    });
    for (const message of messages) {
      const { data } = CancelledNotificationSchema.safeParse(message);
      if (data)
        await services.database.notify(
          JSON.stringify([CANCEL_NOTICE, keyOf(data.params.requestId)]),
        );
    }

    const response = await transport.handleRequest(
      new Request(request.url, { method: "POST", headers }),
      { parsedBody: body },
    );
    if (messages.some(isInitializeRequest)) response.headers.set("Mcp-Session-Id", caller.session);
    return response;
  };
}
