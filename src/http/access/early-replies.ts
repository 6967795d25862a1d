import { finished } from "node:stream/promises";
import type { MiddlewareHandler } from "hono";
import type { HttpEnv } from "../router.ts";

const MAX_WAIT_MS = 10 * 60_000;
const SILENCE_MS = 30_000;

/**
 * Many clients read nothing until they have sent everything, so closing on them turns a refusal into
 * a broken pipe. The refusal is sent whole at once, but ends only when the request has.
 */
export const hearOut: MiddlewareHandler<HttpEnv> = async (c, next) => {
  await next();
  const { incoming } = c.env;
  if (incoming.complete || c.res.ok) return;
  const refusal = new Uint8Array(await c.res.arrayBuffer());
  const body = new ReadableStream({
    async start(stream) {
      stream.enqueue(refusal);
      incoming.setTimeout(SILENCE_MS, () => incoming.destroy());
      // Whatever was reading it has given up, and would hold it paused.
      incoming.removeAllListeners("data").resume();
      await finished(incoming, { signal: AbortSignal.timeout(MAX_WAIT_MS) }).catch(() => {});
    },
    pull: (stream) => stream.close(),
  });
  c.res = new Response(body, c.res);
  c.res.headers.set("Content-Length", String(refusal.length));
};
