import { existsSync, readdirSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createClient } from "../support/client.ts";
import { readFrames } from "../support/events.ts";
import { lacks } from "../support/needs.ts";
import { startProcess } from "../support/process.ts";
import { childrenOf, tangledPolygon, UNCOUNTED, UNINTERRUPTIBLE } from "../support/runaways.ts";
import { isolatedSettings } from "../support/settings.ts";
import { select } from "../support/sql.ts";

describe.skipIf(lacks("spatial") || process.platform !== "linux")("work that runs away", () => {
  let settings;
  let server;
  beforeAll(async () => {
    settings = await isolatedSettings();
    server = await startProcess({
      ...settings.env,
      AUTH_USERS: "ann:ann,bob:bob",
      QUERY_MEMORY_MB: "256",
      // Longer than a test may take, so that nothing here passes by waiting a runaway out.
      QUERY_TIMEOUT_SECONDS: "600",
    });
  });
  afterAll(async () => {
    await server?.stop();
    await settings?.remove();
  });

  const as = (user) =>
    createClient(server.url, { authorization: `Basic ${btoa(`${user}:${user}`)}` });
  const metric = async (name) => {
    const text = await (await as("bob").request("/metrics")).text();
    return Number(text.match(new RegExp(`^plumbline_${name} (\\d+)`, "m"))[1]);
  };
  const untilBusy = (workers) => expect.poll(() => metric("workers_busy")).toBe(workers);
  const untilGone = (workers) =>
    expect.poll(() => workers.filter(({ pid }) => existsSync(`/proc/${pid}/fd/0`))).toEqual([]);
  const expectServed = async (user) =>
    expect(await select(as(user).thread(), "SELECT 1 AS n")).toEqual([{ n: 1 }]);

  async function runAway(user) {
    const thread = as(user).thread();
    const stream = await thread.start(`/query sql="${UNINTERRUPTIBLE}"`, { runId: thread.id });
    return async () => {
      await as(user).request(`${thread.path}/runs/${thread.id}/cancel`, { method: "POST" });
      await readFrames(stream);
    };
  }

  test("blocks neither another user nor its own, and ends on Stop", async () => {
    const stops = await Promise.all([1, 2, 3, 4].map(() => runAway("ann")));
    await untilBusy(3);
    await expectServed("bob");
    await expectServed("ann");
    await Promise.all(stops.map((stop) => stop()));
    await untilBusy(0);
    expect(await metric("queries_waiting")).toBe(0);
  });

  test("as tangled uploads, blocks nobody, and ends when they hang up", async () => {
    const leave = new AbortController();
    const uploads = [1, 2, 3].map((seed) => {
      const body = new FormData();
      body.set("file", new Blob([tangledPolygon(1000, seed)]), "tangle.geojson");
      const init = { method: "POST", body, signal: leave.signal };
      return as("ann")
        .request(`/threads/tangle${seed}/files`, init)
        .catch(() => {});
    });
    await untilBusy(3);
    await expectServed("bob");
    leave.abort();
    await Promise.all(uploads);
    await untilBusy(0);
  });

  test("is stopped near its memory limit, even where DuckDB does not count", async () => {
    const { detail } = await as("ann").thread().attempt("query", { sql: UNCOUNTED });
    expect(detail).toBe("The query needs more than 256 MB of memory.");
    await expectServed("ann");
  });

  test("fails one call if its process crashes", async () => {
    const doomed = as("ann").thread().attempt("query", { sql: UNINTERRUPTIBLE });
    await expectServed("bob");
    await untilBusy(1);
    const workers = childrenOf(server.pid);
    for (const { pid } of workers) process.kill(pid, "SIGKILL");
    expect((await doomed).error).toBe("crashed");
    await untilGone(workers);
    await expectServed("ann");
  });

  test("dies with the server, and leaves no files", async () => {
    await runAway("ann");
    await untilBusy(1);
    const workers = childrenOf(server.pid);
    expect(workers.length).toBeGreaterThan(0);
    await server.stop("SIGKILL");
    await untilGone(workers);
    expect(readdirSync(settings.env.DATA_DIR).filter((name) => /^spill/.test(name))).toEqual([]);
  });
});
