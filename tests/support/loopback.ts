import { once } from "node:events";
import { serve } from "@hono/node-server";

/** Serves `handle(request) => Response` on a free loopback port, and lists what was asked. */
export async function startLoopback(handle) {
  const requests = [];
  const server = serve({
    hostname: "127.0.0.1",
    port: 0,
    overrideGlobalObjects: false,
    fetch(request, connection) {
      const { method, url, headers } = request;
      requests.push({ method, url: new URL(url), headers: Object.fromEntries(headers) });
      return handle(request, connection);
    },
  });
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
