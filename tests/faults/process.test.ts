import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { checkStream, framesOf, readFrames } from "../support/events.ts";
import { lacks } from "../support/needs.ts";
import { runCommand, startProcess } from "../support/process.ts";
import { calling, useScriptedModel, watch } from "../support/scripted-app.ts";
import { isolatedSettings } from "../support/settings.ts";

const KEEP = '/query sql="SELECT range AS n FROM range(3)"';
const model = useScriptedModel();
let settings;
let server;
const start = async (more) => {
  server = await startProcess({ ...settings.env, ...model.env, ...more });
};

beforeAll(async () => {
  settings = await isolatedSettings("embedded");
});
afterEach(() => server?.stop());
afterAll(() => settings.remove());

test("after kill -9 at any point of a turn, all that was sent is there and the thread goes on", async () => {
  await start();
  await server.thread("killed").ask(KEEP);
  for (const eventsSeen of fc.sample(fc.integer({ min: 1, max: 14 }), { seed: 11, numRuns: 3 })) {
    model.script(
      { text: "Looking it up.", ...calling("query", { sql: "FROM rows_1" }) },
      { text: "The answer is", hang: true },
    );
    const seen = [];
    for await (const frame of framesOf(await server.thread("killed").start("go"))) {
      if (frame.event && seen.push(frame) === eventsSeen) break;
    }
    await server.stop();
    model.reset();
    await start();

    const thread = server.thread("killed");
    const stored = await readFrames(
      await server.request(`${thread.path}/runs/${seen[0].event.runId}/events`),
    );
    expect(stored.slice(0, seen.length)).toEqual(seen);
    await checkStream(stored.map(({ event }) => event));
    expect((await thread.turns()).at(-1)).toMatchObject({
      status: "failed",
      error: { error: "interrupted" },
    });
    model.script("Hello.");
    expect((await thread.ask("hello")).answer).toBe("Hello.");
  }
  expect(await server.thread("killed").value("rows_1")).toEqual([{ n: 0 }, { n: 1 }, { n: 2 }]);

  const second = await runCommand(["serve"], settings.env);
  expect([second.code, second.stderr]).toEqual([
    1,
    expect.stringMatching(/^Another Plumbline process is using .*\n$/),
  ]);
}, 300_000);

test("SIGTERM lets a run finish, ends one that outlasts the grace, and waits for no idle reader", async () => {
  await start({
    SHUTDOWN_GRACE_SECONDS: "4",
    LOG_LEVEL: "info",
    PROVIDER_API_KEY: "sk-not-for-logs",
  });
  const large = server.thread();
  await large.call("query", { sql: "SELECT repeat('x', 1000) AS x FROM range(50000)" });
  const neverReads = connect(new URL(server.url).port, "127.0.0.1")
    .on("error", () => {})
    .pause();
  neverReads.write(`GET ${large.path}/state/rows_1 HTTP/1.1\r\nHost: localhost\r\n\r\n`);

  let release;
  model.script(
    { text: "Nearly", until: new Promise((resolve) => (release = resolve)) },
    { text: "Never", hang: true },
  );
  const runs = [];
  for (const runId of ["quick", "slow"]) {
    runs.push(watch(await server.thread().start("go", { runId })));
    await runs.at(-1).until("TEXT_MESSAGE_CONTENT");
  }
  expect(await (await server.request("/metrics")).text()).toMatch(/plumbline_runs_live 2\n/);
  const exited = server.stop("SIGTERM");
  while ((await server.thread().start(KEEP)).status !== 503) await sleep(10);
  release();

  const [quick, slow] = await Promise.all(runs.map((run) => run.rest()));
  expect([quick.at(-1).type, slow.at(-1).code]).toEqual(["RUN_FINISHED", "interrupted"]);
  const { code, stderr } = await exited;
  neverReads.destroy();
  expect(code).toBe(0);
  const logged = stderr
    .split("\n")
    .filter((line) => line.startsWith("{"))
    .map((line) => JSON.parse(line));
  expect(logged).toContainEqual(
    expect.objectContaining({
      runId: "quick",
      usage: [expect.objectContaining({ outputTokens: 20 })],
    }),
  );
  expect(stderr).not.toContain("sk-not-for-logs");
});

test("a wrong setting stops start-up with one line that names it", async () => {
  const { code, stderr } = await runCommand(["serve"], { ...settings.env, PORT: "eighty" });
  expect([code, stderr]).toEqual([
    1,
    "PORT is not valid. It accepts a whole number from 0 to 65535.\n",
  ]);
});

describe.skipIf(lacks("postgres"))("a backup", () => {
  test("moves a user from the embedded database to a server", async () => {
    await start();
    const read = (thread) =>
      Promise.all([thread.read(), thread.turns(), thread.map(), thread.value("rows_1")]);
    await server
      .thread("moved")
      .call("query", { sql: "SELECT 'a\u2028\\\"😀' AS text, 'POINT(1 2)'::GEOMETRY AS geometry" });
    const before = await read(server.thread("moved"));
    await server.stop("SIGTERM");

    const target = await isolatedSettings("server");
    const file = join(target.env.DATA_DIR, "all.backup");
    expect((await runCommand(["backup", file], settings.env)).code).toBe(0);
    expect((await runCommand(["restore", file], target.env)).stdout).toMatch(
      /^Restored \d+ threads?/,
    );
    expect(await runCommand(["restore", file], target.env)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("already holds"),
    });

    await start(target.env);
    expect(await read(server.thread("moved"))).toEqual(before);
    expect((await server.thread("moved").call("query", { sql: "FROM rows_1" })).stored.rows).toBe(
      "rows_2",
    );
    await server.stop();
    await target.remove();
  });
});
