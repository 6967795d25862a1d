import { mkdirSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { checkStream } from "../support/events.ts";
import { lacks } from "../support/needs.ts";
import { calling, useScriptedApp, watch } from "../support/scripted-app.ts";

const IN_THREAD = "thread_id IN (SELECT id FROM threads WHERE name = $1)";

describe("on the embedded database", () => storageTests("embedded"));
describe.skipIf(lacks("postgres"))("on a PostgreSQL server", () => storageTests("server"));

function storageTests(database) {
  const { app, model } = useScriptedApp({}, { database });
  const sql = (text, parameters) => app.services.database.query(text, parameters);
  const status = async (path, init) => (await app.request(path, init)).status;
  const chunksOf = async ({ hash }) =>
    (await sql("SELECT FROM chunks WHERE hash = $1", [hash])).length;

  test("messages, values and the map outlive a restart and the loss of the cache", async () => {
    const thread = app.thread("a client's own id: é");
    await thread.call("scatter", { points: 3000 });
    const read = () =>
      Promise.all([thread.read(), thread.turns(), thread.map(), thread.value("points_1")]);
    const before = await read();
    expect(await chunksOf((await thread.values())[0])).toBe(3);
    await app.restart();
    rmSync(join(app.env.DATA_DIR, "cache"), { recursive: true });
    expect(await read()).toEqual(before);
    expect((await app.json("/health")).database).toBe(database);
  });

  test("a key means its newest write, as of any turn, and a short name always the same one", async () => {
    const thread = app.thread();
    await thread.ask("/echo place=x");
    await thread.call("keep", { content: "first" });
    await thread.call("keep", { content: "second" });
    const key = `${thread.path}/state/probe/keep/item`;
    expect(await app.json(key)).toEqual({
      key: "probe/keep/item",
      name: "item_2",
      kind: "json",
      tool: "keep",
      seq: 2,
      turn: 3,
      value: "second",
    });
    expect((await app.json(`/api${key}?turn=2`)).value).toBe("first");
    expect(await thread.value("item_1")).toBe("first");
    expect([await status(`${key}?turn=1`), await status(`${key}?turn=9`)]).toEqual([404, 404]);
    expect(
      (await thread.turns()).map(({ state }) => state.toolState["probe/keep/item"]?.name),
    ).toEqual([undefined, "item_1", "item_2"]);
  });

  test("rows can be read a page at a time", async () => {
    const thread = app.thread();
    await thread.call("scatter", { points: 10 });
    const { features } = await thread.value("points_1?offset=8&limit=5");
    expect(features.map(({ properties }) => properties.index)).toEqual([8, 9]);
    expect(features[0].geometry).toEqual({ type: "Point", coordinates: [10.0008, 50] });
  });

  test("the map is kept per turn, hides what a turn replaces, and refuses a stale write", async () => {
    const thread = app.thread();
    await thread.call("scatter", { points: 2 });
    await thread.call("scatter", { points: 3 });
    const visibility = ({ intent }) =>
      intent["plumbline:layers"].map(({ id, visible }) => [id, visible]);
    const map = await thread.map();
    expect(visibility(map)).toEqual([
      ["points_1", false],
      ["points_2", true],
    ]);
    expect(visibility(await app.json(`${thread.path}/map?turn=1`))).toEqual([["points_1", true]]);

    const put = (changes) =>
      status(`${thread.path}/map`, {
        method: "PUT",
        json: { ...map, intent: { ...map.intent, ...changes } },
      });
    expect(await put({ "plumbline:layers": [{ id: "nothing" }] })).toBe(422);
    expect(await put({ "foreign:key": 1 })).toBe(422);
    expect([await put({ viewport: { bbox: [1, 2, 3, 4] } }), await put({})]).toEqual([200, 409]);
    expect(await app.json(`${thread.path}/map?turn=2`)).toEqual(map);
    expect(await thread.values()).toHaveLength(2);
  });

  test("NUL and half an emoji are cleaned, and whole emoji survive a cut", async () => {
    const thread = app.thread();
    model.script(
      calling("keep", { content: [{ name: "Pier\u00007", long: "😀".repeat(100) }] }),
      "Cut \ud83d here, whole 😀",
    );
    const { last, calls } = await thread.ask("a\u0000b \ud83d");
    expect(last.type).toBe("RUN_FINISHED");
    expect(calls[0].text).toContain(`"${"😀".repeat(39)}…"`);
    expect(await thread.value("item_1")).toEqual([{ name: "Pier7", long: "😀".repeat(100) }]);
    const { messages, title } = await thread.read();
    expect([title, messages.findLast(({ role }) => role === "assistant").content]).toEqual([
      "ab \ufffd",
      "Cut \ufffd here, whole 😀",
    ]);
  });

  test("of runs sent together one starts, and Stop frees the thread and answers its call", async () => {
    const thread = app.thread();
    model.script(calling("wait"), "Hello.");
    const responses = await Promise.all([1, 2, 3, 4].map(() => thread.start("go")));
    expect(responses.map((response) => response.status).sort()).toEqual([200, 409, 409, 409]);
    expect((await responses.find(({ ok }) => !ok).json()).error).toBe("thread_busy");

    const run = watch(responses.find(({ ok }) => ok));
    const { runId } = await run.until("RUN_STARTED");
    await run.until("TOOL_CALL_END");
    expect(await app.json(`${thread.path}/runs/${runId}/cancel`, { method: "POST" })).toEqual({
      runId,
      status: "cancelled",
    });
    const events = await run.rest();
    await checkStream(events);
    expect(events.at(-1).outcome).toEqual({ type: "cancelled" });
    expect((await thread.ask("hello")).answer).toBe("Hello.");
    expect(model.requests[1].messages.find(({ role }) => role === "tool").content).toContain(
      "interrupted",
    );
  });

  test("Stop hangs up on the model", async () => {
    const thread = app.thread();
    model.script({ text: "Thinking", hang: true });
    const run = watch(await thread.start("go", { runId: "r1" }));
    await run.until("TEXT_MESSAGE_CONTENT");
    await app.json(`${thread.path}/runs/r1/cancel`, { method: "POST" });
    await checkStream(await run.rest());
    await expect.poll(() => model.abandoned).toBeTruthy();
    expect((await (await thread.start("/echo place=x", { runId: "r1" })).json()).error).toBe(
      "run_exists",
    );
  });

  test("stored bytes grow in step with turns", async () => {
    const thread = app.thread();
    const stored = async () => {
      const size = (table) => `(SELECT sum(length(t::text)) FROM ${table} t WHERE ${IN_THREAD})`;
      const [{ bytes }] = await sql(
        `SELECT ${["runs", "events", "thread_values"].map(size).join("+")} AS bytes`,
        [thread.id],
      );
      return bytes;
    };
    const sizes = [];
    for (let turn = 1; turn <= 30; turn++) {
      await thread.call("scatter", { points: 20 });
      if (turn % 10 === 0) sizes.push(await stored());
    }
    expect((sizes[2] - sizes[1]) / (sizes[1] - sizes[0])).toBeLessThan(1.1);
  });

  test("a branch shares earlier values, and content goes with the last thread that holds it", async () => {
    const parent = app.thread();
    await parent.call("scatter", { points: 4 });
    await parent.call("keep", { content: "later" });
    const { threadId, messages } = await app.json(`${parent.path}/branches`, {
      json: { turns: 1 },
    });
    const branch = app.thread(threadId);
    const [points, ...others] = await branch.values();
    expect([messages.filter(({ role }) => role === "user").length, others]).toEqual([1, []]);

    const ids = await sql("SELECT id FROM threads WHERE name = ANY($1)", [[parent.id, branch.id]]);
    expect(await status(parent.path, { method: "DELETE" })).toBe(204);
    expect(await status(parent.path)).toBe(404);
    await branch.call("measure", { layer: "points_1" });
    expect(await branch.rows("points_1")).toHaveLength(4);
    await status(branch.path, { method: "DELETE" });
    expect(await chunksOf(points)).toBe(0);
    for (const table of ["runs", "events", "thread_values", "maps"]) {
      expect(
        await sql(`SELECT FROM ${table} WHERE thread_id = ANY($1)`, [ids.map(({ id }) => id)]),
      ).toEqual([]);
    }
  });

  test("threads are titled, renamed, searched and paged", async () => {
    const [older, newer] = [app.thread(), app.thread()];
    await older.ask("/echo place=Zagreb_100%");
    await newer.ask("/echo place=Split");
    await newer.ask("/echo place=zagreb_100%");
    await app.json(newer.path, { method: "PATCH", json: { title: "Coast" } });
    const titles = async (query) =>
      (await app.json(`/threads?${query}`)).threads.map(({ title }) => title);
    expect(await titles("q=ZAGREB_100%25")).toEqual(["Coast", "Zagreb_100%"]);
    expect(await titles("q=zagreb&offset=1&limit=1")).toEqual(["Zagreb_100%"]);
    expect(await titles("q=za%25b")).toEqual([]);
  });

  test("retention answers 410, and the cache sheds its oldest files", async () => {
    const thread = app.thread();
    await thread.ask("/keep content=old\n/keep content=new");
    await sql(
      `UPDATE thread_values SET created_at = now() - interval '8 days' WHERE ${IN_THREAD} AND seq = 1`,
      [thread.id],
    );
    const cache = join(app.env.DATA_DIR, "cache");
    rmSync(cache, { recursive: true });
    mkdirSync(join(cache, "any"), { recursive: true });
    for (const hours of [1, 2, 3]) {
      const used = new Date(Date.now() - hours * 3_600_000);
      writeFileSync(join(cache, "any", `${hours}`), Buffer.alloc(900_000));
      utimesSync(join(cache, "any", `${hours}`), used, used);
    }
    await app.restart({ RETENTION_DAYS: "7", MAX_CACHE_MB: "2" });
    await expect.poll(() => status(`${thread.path}/state/item_1?turn=1`)).toBe(410);
    expect(await thread.value("item_2")).toBe("new");
    await expect.poll(() => readdirSync(join(cache, "any"))).toEqual(["1", "2"]);
  });

  test("a user past their storage or their runs is told which limit it is", async () => {
    await app.restart({ MAX_STORED_MB: "1", MAX_RUNS_PER_USER: "1" });
    const thread = app.thread();
    expect((await thread.attempt("scatter", { points: 2000 })).detail).toContain("MAX_STORED_MB");
    await watch(await thread.start("/wait")).until("RUN_STARTED");
    const refused = await app.thread().start("/wait");
    expect([refused.status, (await refused.json()).detail]).toEqual([
      429,
      expect.stringContaining("MAX_RUNS_PER_USER"),
    ]);
  });

  test("data in a newer format is refused", async () => {
    await sql("INSERT INTO format_versions VALUES (999)");
    await expect(app.restart()).rejects.toThrow(/format 999.*Upgrade/);
  });
}
