import { createHash } from "node:crypto";
import {
  createMcpHandler,
  isInitializeRequest,
  isJSONRPCErrorResponse,
  isJSONRPCNotification,
  isJSONRPCRequest,
  isLegacyRequest,
  ProtocolErrorCode,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { isRecord } from "../../base/json.ts";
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

type Answer = (endpoint: Endpoint, exchange: Exchange) => Promise<Response>;

/** Streamable HTTP with nothing kept between requests, so that any process can take any of them. */
export function streamableHttp(services: McpServices): Answer {
  const withSessions = sessionRevisions(services);
  return async (endpoint, exchange) => {
    const { request, body: parsedBody, caller } = exchange;
    if (await isLegacyRequest(request, parsedBody)) return withSessions(endpoint, exchange);
    // From 2026-07-28 each request stands alone, and hanging up is how it is cancelled.
    const handler = createMcpHandler(() => createServer(services, endpoint, caller));
    void exchange.ended.then(handler.close);
    const { url, headers, signal } = request;
    return handler.fetch(new Request(url, { method: "POST", headers, signal }), { parsedBody });
  };
}

/** Up to 2025-11-25 a missing resource has a code of its own, which the SDK no longer sends. */
class SessionTransport extends WebStandardStreamableHTTPServerTransport {
  override send(
    ...[message, options]: Parameters<WebStandardStreamableHTTPServerTransport["send"]>
  ) {
    if (isJSONRPCErrorResponse(message) && isRecord(message.error.data) && message.error.data.uri) {
      message.error.code = ProtocolErrorCode.ResourceNotFound;
    }
    return super.send(message, options);
  }
}

/** The revisions up to 2025-11-25. A session's id only names its thread, and a cancellation is told to every process. */
function sessionRevisions(services: McpServices): Answer {
  const running = new Map<string, () => unknown>();
  services.database.listen((notice) => {
    const [verb, key] = JSON.parse(notice);
    if (verb === CANCEL_NOTICE) running.get(key)?.();
  });

  return async (endpoint, exchange) => {
    const { request, body, caller, ended } = exchange;
    const messages = [body].flat();
    const keyOf = (requestId: unknown) =>
      createHash("sha256")
        .update(JSON.stringify([caller.owner, caller.session, requestId]))
        .digest("hex");

    const headers = new Headers(request.headers);
    const enableJsonResponse = !headers.get("accept")?.includes("text/event-stream");
    headers.set("accept", "application/json, text/event-stream");
    const transport = new SessionTransport({ enableJsonResponse });
    await createServer(services, endpoint, caller).connect(transport);

    // Closing aborts the handlers and sends nothing more, as the protocol asks of a cancellation.
    const stop = () => transport.close();
    const keys = messages.filter(isJSONRPCRequest).map(({ id }) => keyOf(id));
    for (const key of keys) running.set(key, stop);
    void ended.then(() => {
      for (const key of keys) if (running.get(key) === stop) running.delete(key);
      return stop();
    });
    for (const { method, params } of messages.filter(isJSONRPCNotification)) {
      if (method !== "notifications/cancelled") continue;
      await services.database.notify(JSON.stringify([CANCEL_NOTICE, keyOf(params?.requestId)]));
    }

    const response = await transport.handleRequest(
      new Request(request.url, { method: "POST", headers }),
      { parsedBody: body },
    );
    if (messages.some(isInitializeRequest)) response.headers.set("Mcp-Session-Id", caller.session);
    return response;
  };
}
