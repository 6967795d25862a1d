import pg from "pg";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startCluster } from "../support/cluster.ts";
import { checkStream } from "../support/events.ts";
import { lacks } from "../support/needs.ts";
import { startProcess } from "../support/process.ts";
import { calling, useScriptedModel, watch } from "../support/scripted-app.ts";
import { isolatedSettings } from "../support/settings.ts";

describe.skipIf(lacks("initdb"))("two processes on one PostgreSQL server", () => {
  const model = useScriptedModel();
  let cluster;
  let folders;
  let one;
  let two;

  beforeAll(async () => {
    cluster = await startCluster();
    folders = await Promise.all([1, 2].map(() => isolatedSettings("none")));
    // Together, so that both find a database to migrate.
    [one, two] = await Promise.all(
      folders.map(({ env }) => startProcess({ ...env, ...model.env, DATABASE_URL: cluster.url })),
    );
  });
  afterAll(async () => {
    await Promise.all([one?.stop(), two?.stop()]);
    await Promise.all([cluster.remove(), ...folders.map((folder) => folder.remove())]);
  });

  /** A run on the first process, followed on the second. */
  async function startFollowed(threadId, reply) {
    model.script(reply);
    const started = watch(await one.thread(threadId).start("go", { runId: "r" }));
    const followed = watch(await two.request(`/threads/${threadId}/runs/r/events`));
    await Promise.all([started, followed].map((run) => run.until("TEXT_MESSAGE_CONTENT")));
    return { started, followed };
  }

  test("each serves what the other stored, with no shared disk", async () => {
    await one.thread("shared").call("query", { sql: "SELECT 6 AS n" });
    await two.thread("shared").call("query", { sql: "SELECT n * 7 AS n FROM rows_1" });
    expect(await one.thread("shared").value("rows_2")).toEqual([{ n: 42 }]);
  });

  test("each follows, refuses a rival to, and cancels the other's run", async () => {
    const { started, followed } = await startFollowed("busy", { text: "Thinking", hang: true });
    expect((await two.thread("busy").start("again")).status).toBe(409);
    expect((await two.json("/threads/busy/runs/r/cancel", { method: "POST" })).status).toBe(
      "cancelled",
    );
    const events = await followed.rest();
    await checkStream(events);
    expect(events).toEqual(await started.rest());
  });

  test("while Postgres is down requests get 503, and a run that spans the restart is kept", async () => {
    let release;
    model.script({ text: "Still going", until: new Promise((resolve) => (release = resolve)) });
    const run = watch(await one.thread("spans").start("go"));
    await run.until("TEXT_MESSAGE_CONTENT");
    await cluster.stop();
    for (const response of [await two.request("/health"), await two.thread().start("hello")]) {
      expect([response.status, (await response.json()).error]).toEqual([
        503,
        "database_unavailable",
      ]);
    }
    await cluster.start();
    release();
    const events = await run.rest();
    await checkStream(events);
    expect(events.at(-1).type).toBe("RUN_FINISHED");
    expect((await two.thread("spans").turns()).map(({ status }) => status)).toEqual(["finished"]);
    expect(await two.thread("shared").value("rows_2")).toEqual([{ n: 42 }]);
  });

  test("a process that is taking its lock again is not taken for dead", async () => {
    const { started, followed } = await startFollowed("alive", { text: "Thinking", hang: true });
    const client = new pg.Client(cluster.url);
    await client.connect();
    await client.query(
      "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' AND mode = 'ExclusiveLock'",
    );
    await client.end();
    expect((await two.thread("alive").start("again")).status).toBe(409);
    await one.json("/threads/alive/runs/r/cancel", { method: "POST" });
    await Promise.all([started.rest(), followed.rest()]);
    expect(await two.thread("alive").turns()).toMatchObject([{ status: "cancelled" }]);
  });

  test("a killed process frees its threads, and the other takes up its turn", async () => {
    const { started, followed } = await startFollowed("orphan", { text: "Thinking", hang: true });
    const question = { messages: [{ id: "q", role: "user", content: "Work it out" }] };
    model.script(calling("query", { sql: "SELECT 6 AS n" }), { text: "It is", hang: true });
    const cutOff = watch(await one.thread("cut-off").start("", question));
    await cutOff.until("TEXT_MESSAGE_CONTENT");
    await Promise.all([started.leave(), cutOff.leave()]);
    await one.stop();
    const events = await followed.rest();
    await checkStream(events);
    expect(events.at(-1).code).toBe("interrupted");
    model.script("Hello.");
    expect((await two.thread("orphan").ask("hello")).answer).toBe("Hello.");

    model.script("It is done.");
    const { calls, answer } = await two.thread("cut-off").ask("", question);
    const roles = model.requests.at(-1).messages.map(({ role }) => role);
    expect([calls, answer, roles]).toEqual([
      [],
      "It is done.",
      ["system", "user", "assistant", "tool"],
    ]);
    expect(await two.thread("cut-off").turns()).toMatchObject([{ status: "finished" }]);
  });
});
