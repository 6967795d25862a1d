import { setImmediate as nextTurn } from "node:timers/promises";
import { startLoopback } from "./loopback.ts";

/**
 * A model server that answers from a script, in one provider's dialect. A reply is one of:
 *
 * - `"text"`, streamed in small chunks
 * - `{ text?, thinking?, calls?: [{ name, arguments, id? }] }`, the calls' arguments interleaved
 * - `{ chunks: ["<thi", "nk>"] }`, text in exactly these pieces; an object is sent as a raw frame
 * - any of those with `hang: true` (silent until the client leaves), `until: promise` (held open
 *   until it settles), `drop: true` (the socket is destroyed) or `cut: true` (ends unfinished)
 * - `{ status, body, headers? }`
 * - a function, possibly async, of the request's body that returns one of these
 *
 * A dialect has `path`, `refuse(body, request)`, which returns a `{ status, body }` for what the
 * real service would not accept, `frames(reply, body)`, which returns `{ opening, closing }`, and
 * `encode(frame)`. `other(request)` may serve its other routes.
 */
export async function startScript(dialect) {
  const queue = [];
  const requests = [];
  const faults = [];
  let standing = null;
  let abandoned = 0;

  function fault(description, { status, body }) {
    faults.push(description);
    console.error(`Scripted model: ${description}`);
    return Response.json(body, { status });
  }

  const server = await startLoopback(async (request, { outgoing }) => {
    if (!dialect.path.test(new URL(request.url).pathname)) {
      return (await dialect.other?.(request)) ?? new Response("Not found", { status: 404 });
    }
    const body = await request.json();
    requests.push(body);
    const refusal = dialect.refuse(body, request);
    if (refusal?.status === 400 || refusal?.status === 422) {
      return fault(`refused ${JSON.stringify(refusal.body)}`, refusal);
    }
    if (refusal) return Response.json(refusal.body, { status: refusal.status });

    const left = new Promise((resolve) => outgoing.once("close", resolve));
    left.then(() => {
      if (!outgoing.writableFinished) abandoned++;
    });
    let reply = queue.shift() ?? standing;
    if (typeof reply === "function") reply = await reply(body);
    if (reply === undefined || reply === null) {
      const message = `request ${requests.length} has no scripted reply`;
      return fault(message, { status: 400, body: { error: { message } } });
    }
    if (reply.status) {
      const text = typeof reply.body === "string" ? reply.body : JSON.stringify(reply.body ?? {});
      const headers = { "content-type": "application/json", ...reply.headers };
      return new Response(text, { status: reply.status, headers });
    }

    const given = typeof reply === "string" ? { text: reply } : reply;
    const chunks = given.chunks ?? pieces(given.text ?? "");
    const { opening, closing } = dialect.frames({ calls: [], ...given, chunks }, body);
    const bytes = (frame) => Buffer.from(dialect.encode(frame));
    async function* send() {
      yield* opening.map(bytes);
      if (given.hang) return await left;
      await given.until;
      if (given.drop) {
        await nextTurn();
        outgoing.socket?.destroySoon();
        return await left;
      }
      if (!given.cut) yield* closing.map(bytes);
    }
    const headers = { "content-type": dialect.contentType ?? "text/event-stream" };
    return new Response(ReadableStream.from(send()), { headers });
  });

  return {
    url: server.url,
    /** The bodies of the chat requests, in order. */
    requests,
    /** Every request's method, address and headers. */
    received: server.requests,
    /** Requests that were malformed or unscripted. */
    faults,
    /** How many replies the client left before their end. */
    get abandoned() {
      return abandoned;
    },
    script: (...replies) => void queue.push(...replies),
    /** Answers whenever the queue is empty. */
    respondWith(responder) {
      standing = responder;
    },
    reset() {
      for (const list of [queue, requests, faults, server.requests]) list.length = 0;
      standing = null;
      abandoned = 0;
    },
    close: server.close,
  };
}

export const pieces = (text, size = 7) => text.match(new RegExp(`.{1,${size}}`, "gsu")) ?? [];

/** A string is sent as it is, so that a test can script broken JSON. */
export const argumentText = ({ arguments: given = {} }) =>
  typeof given === "string" ? given : JSON.stringify(given);

export const serverSentEvent = (frame) =>
  `${frame.type ? `event: ${frame.type}\n` : ""}data: ${typeof frame === "string" ? frame : JSON.stringify(frame)}\n\n`;

/** What no provider accepts in a tool's name or schema, or undefined. */
export function toolFault(name, schema) {
  if (!/^[A-Za-z0-9_-]{1,64}$/.test(name)) return `Invalid tool name '${name}'.`;
  const invalid = (why) => `Invalid schema for function '${name}': ${why}.`;
  if (schema?.type !== "object") return invalid("the root must be of type object");
  if (schema.anyOf || schema.oneOf || schema.allOf) return invalid("no union at the top level");
  const why = schemaFault(schema);
  return why && invalid(why);
}

function schemaFault(schema) {
  if (schema.$ref) return "$ref is not supported";
  if (schema.prefixItems || Array.isArray(schema.items)) return "tuples are not supported";
  if (schema.type === "array" && !schema.items) return "array schema missing items";
  const { properties = {}, items = [], anyOf = [], oneOf = [], allOf = [] } = schema;
  return [Object.values(properties), items, anyOf, oneOf, allOf]
    .flat()
    .map(schemaFault)
    .find(Boolean);
}
