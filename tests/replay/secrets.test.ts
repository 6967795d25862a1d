import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { withScratch } from "../../src/base/scratch.ts";
import { replayInto } from "../../src/replay/index.ts";
import { openRecipe } from "../../src/replay/open.ts";
import { startLoopback } from "../support/loopback.ts";
import { calling, useScriptedApp } from "../support/scripted-app.ts";

const SECRETS = /sesame|hunter2/;
const JWT = "SECRET_JWT_FOR_127_0_0_1";
const PW = "SECRET_PW_FOR_127_0_0_1";

const site = await startLoopback(({ url }) => {
  const { searchParams: given } = new URL(url);
  if (given.get("jwt") !== "open_sesame*1" || given.get("pw") !== "hunter2")
    return new Response("", { status: 403 });
  return new Response("well,depth,link\nA,12,https://wells.example/?well=7\n");
});
afterAll(() => site.close());
const address = `${site.url}/wells.csv?format=csv&jwt=open_sesame*1&pw=hunter2`;
const { app, model } = useScriptedApp({ ALLOWED_DATA_HOSTS: new URL(site.url).host });

describe("an address with secrets", () => {
  let thread;
  let sentToModel;
  beforeAll(async () => {
    thread = app.thread();
    await thread.ask(`/load_url url="${address}"`);
    model.respondWith(({ messages }) => {
      const { role, content } = messages.at(-1);
      return role === "user"
        ? calling("load_url", { url: content.match(/http:\S+\w/)[0] })
        : "Done.";
    });
    await thread.ask(`Load ${address}, please.`);
    sentToModel = JSON.stringify(model.requests);
  });

  test("is loaded, by a command or a model, and its secrets go nowhere else", async () => {
    expect((await thread.values()).map(({ name }) => name)).toEqual(["wells", "wells_2"]);
    await app.json(thread.path, { method: "PATCH", json: { title: `From ${address}` } });
    const tables = ["threads", "runs", "events", "thread_values", "maps", "checkpoints"];
    const stored = await app.services.database.query(
      [
        ...tables.map((table) => `SELECT t::text FROM ${table} t`),
        "SELECT encode(blob, 'escape') FROM checkpoint_blobs",
      ].join(" UNION ALL "),
    );
    const handedOut = await Promise.all(
      ["recipe", "method"].map(async (route) =>
        (await app.request(`${thread.path}/${route}`)).text(),
      ),
    );
    for (const text of [sentToModel, JSON.stringify(stored), ...handedOut]) {
      expect(text).toContain("format=csv&jwt=REMOVED");
      expect(text).not.toMatch(SECRETS);
    }
  });

  test("is not shown in a title that 0.1.0 stored", async () => {
    const old = app.thread();
    await old.ask("/echo place=x");
    await app.services.database.query("UPDATE threads SET title = $1 WHERE name = $2", [
      address,
      old.id,
    ]);
    expect(JSON.stringify([await old.read(), await app.json("/threads")])).not.toMatch(SECRETS);
  });

  test("is run again only once they are given", async () => {
    expect((await app.json(`${thread.path}/secrets`)).secrets).toEqual([
      { name: JWT, host: "127.0.0.1", parameter: "jwt" },
      { name: PW, host: "127.0.0.1", parameter: "pw" },
    ]);
    const again = (secrets) => app.json(`${thread.path}/replays`, { json: { secrets } });
    const { same, steps } = await again({ [PW]: "hunter2" });
    expect([same, steps[0].reason]).toEqual([false, expect.stringContaining(`Set ${JWT}.`)]);
    expect((await again({ [JWT]: "open_sesame*1", [PW]: "hunter2" })).same).toBe(true);
  });

  test("is requested by someone else's recipe only if that is allowed", async () => {
    const { config, engine, threads } = app.services;
    const file = join(config.DATA_DIR, "recipe.json");
    writeFileSync(file, await (await app.request(`${thread.path}/recipe`)).text());
    const secrets = { [JWT]: "open_sesame*1", [PW]: "hunter2" };
    const replay = (allowed) =>
      withScratch(config.cacheDir, async (scratch) => {
        const job = { engine, scratch, signal: new AbortController().signal };
        const opened = await openRecipe(file, { ...job, config, reading: {} });
        const empty = await threads.openOrCreate("other", String(allowed));
        return replayInto(app.services, empty, opened, { allowed, secrets }, job);
      });
    site.requests.length = 0;
    const { same, steps } = await replay([]);
    expect([same, site.requests]).toEqual([false, []]);
    expect(steps[0].reason).toMatch(/would request http.*wells\.csv.*--allow load_url/);
    expect((await replay(["load_url"])).same).toBe(true);
  });

  test("still finds its rows in SQL, and is not repeated by an error", async () => {
    const sql = "SELECT count(*) AS n FROM wells WHERE link = 'https://wells.example/?well=7'";
    const other = app.thread();
    await other.call("load_url", { url: address });
    expect(await other.rows((await other.call("query", { sql })).stored.rows)).toEqual([{ n: 1 }]);
    const { detail } = await other.attempt("query", { sql: `SELECT '${address}'::INTEGER` });
    expect(detail).toContain("jwt=REMOVED");
    expect(detail).not.toMatch(SECRETS);
  });

  test("is no new turn when a client sends it again, and must be pasted again after a restart", async () => {
    const other = app.thread();
    const messages = [{ id: "m1", role: "user", content: `/load_url url="${address}"` }];
    await other.ask("", { messages });
    await app.restart();
    await other.ask("", { messages });
    const [{ question }, ...later] = await other.turns();
    expect(later).toEqual([]);
    expect((await other.ask(question)).calls[0].error).toBe("secret_needed");
  });
});
