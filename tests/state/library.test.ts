import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { backUp, restore } from "../../src/postgres/backup.ts";
import { startApp } from "../support/app.ts";
import { answer, verdicts } from "../support/claims.ts";
import { createClient } from "../support/client.ts";
import { startLoopback } from "../support/loopback.ts";
import { textOf, useMcpClients } from "../support/mcp.ts";
import { lacks } from "../support/needs.ts";
import { useScriptedApp } from "../support/scripted-app.ts";

const MAY = "name,sales,lon,lat\nQuay,10,-9.14,38.71\nMill,20,-9.15,38.72\n";
const JUNE = `${MAY}Yard,40,-9.16,38.73\n`;

let served = MAY;
const site = await startLoopback(({ url }) => {
  const key = new URL(url).searchParams.get("key");
  return new Response(served, { status: served && [null, "sesame"].includes(key) ? 200 : 404 });
});
afterAll(() => site.close());
const { app, model } = useScriptedApp({
  AUTH_USERS: "ana:password,ben:password",
  ALLOWED_DATA_HOSTS: new URL(site.url).host,
});
const connect = useMcpClients();
const login = (name) => ({ authorization: `Basic ${btoa(`${name}:password`)}` });
const [ana, ben] = ["ana", "ben"].map((name) => createClient(() => app.url, login(name)));
const sql = (text, parameters) => app.services.database.query(text, parameters);
const remove = (path, user = ana) => user.request(path, { method: "DELETE" });
const put = (name, thread, value, user = ana) =>
  user.request(`/library/${name}`, { method: "PUT", json: { threadId: thread.id, value } });
const refresh = (name, json = {}) => ana.request(`/library/${name}/refresh`, { json });

/** Keeps a file, and deletes the thread that it came by. */
async function keepFile(name, text) {
  const thread = ana.thread();
  await thread.upload("upload.csv", text);
  const item = await (await put(name, thread, "upload")).json();
  await remove(thread.path);
  return item;
}

async function total(thread, from) {
  const { stored } = await thread.call("query", {
    sql: `SELECT sum(sales)::INT AS n FROM ${from}`,
  });
  return (await thread.rows(stored.rows))[0].n;
}

test("a citation reads the library as soon as it is written, before its message ends", async () => {
  await keepFile("Early", MAY);
  const thread = ana.thread();
  await thread.upload("other.csv", JUNE);
  let finish;
  const until = new Promise((resolve) => {
    finish = resolve;
  });
  model.script({ text: "{{30 | sum(sales) FROM early}} in all", until });
  const turn = thread.ask("How many?");
  await expect.poll(thread.values, { timeout: 20_000 }).toHaveLength(2);
  finish();
  expect(verdicts((await turn).activities("answer.grounding")[0].claims)).toEqual(["30 derived"]);
  await remove("/library/early");
});

test("a name is known to SQL, handles, the model and MCP in its owner's threads, and in no other's", async () => {
  expect(await keepFile("Shops", MAY)).toMatchObject({ name: "shops", version: 1, rows: 2 });
  const thread = ana.thread();
  expect([await total(thread, "SHOPS"), await total(thread, "@state:shops")]).toEqual([30, 30]);
  expect(await thread.rows("shops")).toHaveLength(2);
  expect((await thread.values()).filter(({ origin }) => origin.type === "library")).toHaveLength(1);
  expect((await thread.call("list_sources")).text).toMatch(/- shops \(\w+, 2 rows, version 1/);

  const { claims } = await answer(model, ana.thread(), "{{30 | sum(sales) FROM shops}}");
  expect(verdicts(claims)).toEqual(["30 derived"]);
  expect(JSON.stringify(model.requests[0])).toMatch(/- shops \(.*\): name, sales/);

  const query = { name: "query", arguments: { sql: "SELECT sum(sales) + 700 FROM @state:shops" } };
  const over = async (user) => (await connect(`${app.url}/mcp`, login(user))).callTool(query);
  expect(textOf(await over("ana"))).toContain("730");
  expect((await over("ben")).isError).toBe(true);

  expect((await ben.thread().attempt("query", { sql: "FROM shops" })).error).toBe("invalid_query");
  expect(await ben.json("/library")).toEqual({ items: [] });
  expect((await remove("/library/shops", ben)).status).toBe(404);
  expect((await put("theft", thread, "shops", ben)).status).toBe(404);
  model.reset();
  await answer(model, ben.thread(), "Hello.");
  expect(JSON.stringify(model.requests)).not.toContain("- shops");
});

test("a new version is what the name means from then on, and earlier answers keep theirs", async () => {
  await keepFile("stores", MAY);
  const thread = ana.thread();
  const written = "{{30 | sum(stores.sales) FROM stores WHERE 'é' < name OR true}}";
  const [claim] = (await answer(model, thread, written)).claims;
  expect(claim.source.how).toContain("stores version 1");

  const { versions } = await keepFile("stores", JUNE);
  expect(versions).toMatchObject([
    { version: 2, rows: 3 },
    { version: 1, rows: 2 },
  ]);
  expect([await total(thread, "stores"), await total(thread, "stores_v1")]).toEqual([70, 30]);
  const both = `{{40 | (SELECT sum(sales) + length('é') - 1 FROM "Stores" s) - sum(sales) FROM stores_v1}}`;
  expect(verdicts((await answer(model, thread, both)).claims)).toEqual(["40 derived"]);

  expect((await remove("/library/stores?version=2")).status).toBe(409);
  expect((await remove("/library/stores?version=1")).status).toBe(204);
  expect((await thread.attempt("query", { sql: "FROM stores_v1" })).error).toBe("invalid_query");
  expect((await remove("/library/stores")).status).toBe(204);
  expect((await thread.attempt("query", { sql: "FROM stores" })).error).toBe("invalid_query");
  const { parts } = await ana.json(`${thread.path}/citations/rows`, { json: claim.source });
  expect(parts[0].rows.map(({ name }) => name)).toEqual(["Quay", "Mill"]);
});

test.skipIf(lacks("spatial"))(
  "a kept layer opens on the map, and is a table to nearest",
  async () => {
    await keepFile("health", MAY);
    const thread = ana.thread();
    const { name } = await ana.json(`${thread.path}/library/health`, { json: {} });
    expect((await thread.map()).intent["plumbline:layers"]).toMatchObject([{ id: name }]);
    const written = "{{2 | count(*) FROM nearest(health, 'health', 1)}}";
    const [{ source, reason }] = (await answer(model, thread, written)).claims;
    expect([reason, source.sql]).toEqual([
      undefined,
      `SELECT count(*) FROM nearest(${name}, ${name}, 1)`,
    ]);
  },
);

test("a thread's own table hides the library's, and the model is told how to reach that", async () => {
  await keepFile("sales", JUNE);
  const thread = ana.thread();
  await thread.upload("sales.csv", MAY);
  expect([await total(thread, "sales"), await total(thread, "sales_v1")]).toEqual([30, 70]);
  await answer(model, thread, "Hello.");
  expect(JSON.stringify(model.requests)).toContain("- sales_v1 (");
});

test("what a model typed is no evidence for having been kept", async () => {
  const thread = ana.thread();
  await thread.upload("may.csv", MAY);
  await thread.call("query", { sql: "SELECT sales, 77 AS guess FROM may" });
  await thread.call("query", { sql: "FROM (VALUES (5), (6)) t(n)" });
  await put("mixed", thread, "rows_1");
  await put("typed", thread, "rows_2");
  const written =
    "{{20 | max(sales) FROM mixed}}, {{77 | max(guess) FROM mixed}}, {{2 | count(*) FROM typed}}";
  const { claims } = await answer(model, ana.thread(), written);
  expect(claims.map(({ reason }) => reason)).toEqual([undefined, "not_data", "not_data"]);
});

test.each([
  ["My Stores", "my_stores"],
  ["2024", "t_2024"],
  ["select", "select_data"],
  ["natural_earth_countries", "my_natural_earth_countries"],
  ["stores_v2", "stores"],
  ["stores_kept", "stores"],
])("the name %s is refused, and %s offered", async (name, other) => {
  const thread = ana.thread("named");
  await thread.upload("a.csv", "n\n1\n");
  const response = await put(encodeURIComponent(name), thread, "a");
  expect([response.status, (await response.json()).detail]).toEqual([
    422,
    expect.stringContaining(`Try ${other}.`),
  ]);
});

test("a library costs a turn that does not use it no round trip", async () => {
  await keepFile("idle", MAY);
  const statementsOf = async (user) => {
    const thread = user.thread();
    await answer(model, thread, "Hello.");
    const spy = vi.spyOn(app.services.database, "query");
    await answer(model, thread, "Hello again.");
    const statements = spy.mock.calls.map(([text]) => text);
    spy.mockRestore();
    return statements.filter((text) => /library/.test(text)).length;
  };
  expect(await statementsOf(ana)).toBe(await statementsOf(ben));
});

test("Refresh adds a version only when a link's rows have changed, and a failure changes nothing", async () => {
  served = MAY;
  const thread = ana.thread();
  await thread.call("load_url", { url: `${site.url}/feed.csv` });
  const corrections = { types: { sales: "text" } };
  const { name } = await ana.json(`${thread.path}/files/feed/reread`, { json: corrections });
  expect(await (await put("feed", thread, name)).json()).toMatchObject({
    link: { url: `${site.url}/feed.csv` },
  });
  expect(await (await refresh("feed")).json()).toMatchObject({ changed: false });

  served = JUNE;
  const { display, item } = await (await refresh("feed")).json();
  expect(display).toBe("Now version 2. 2 rows, now 3: 1 added.");
  expect(item.columns).toContainEqual({ name: "sales", type: "VARCHAR" });

  served = "";
  expect((await refresh("feed")).ok).toBe(false);
  expect(await ana.thread("after").call("query", { sql: "FROM feed" })).toMatchObject({
    text: expect.stringContaining("3 rows"),
  });
  expect(await sql("SELECT FROM threads WHERE hidden AND name NOT LIKE 'mcp-%'")).toEqual([]);
  await keepFile("plain", MAY);
  expect((await refresh("plain")).status).toBe(409);
});

test.skipIf(lacks("spatial"))(
  "a link keeps its area and filter, once its thread is gone",
  async () => {
    served = MAY;
    const thread = ana.thread();
    await thread.call("query", {
      sql: "SELECT ST_MakeEnvelope(-9.165, 38.715, -9, 39) AS geometry",
    });
    const url = `${site.url}/area.csv`;
    await thread.call("load_url", { url, area: "@state:rows_1", where: "sales < 50" });
    await put("inside", thread, "area");
    await remove(thread.path);
    served = `${JUNE}Dear,90,-9.16,38.73\nFar,5,-9.3,38.73\n`;
    expect((await (await refresh("inside")).json()).display).toContain("1 row, now 2: 1 added");
  },
);

test("a file does not take on the link that later had its name", async () => {
  served = JUNE;
  await keepFile("reused", MAY);
  const thread = ana.thread();
  await total(thread, "reused");
  await remove("/library/reused");
  await thread.call("load_url", { url: `${site.url}/other.csv` });
  await put("reused", thread, "other");
  expect((await (await put("earlier", thread, "reused_kept")).json()).link).toBeUndefined();
});

test("a share that withholds a kept link's rows does not give its address", async () => {
  served = MAY;
  const first = ana.thread();
  await first.call("load_url", { url: `${site.url}/unlisted-7f3a/pay.csv` });
  await put("pay", first, "pay");
  const thread = ana.thread();
  await total(thread, "pay");
  const json = { withhold: ["pay_kept"], allow: ["rows_1"] };
  const page = await (await fetch((await ana.json(`${thread.path}/shares`, { json })).url)).text();
  expect(page).toContain("pay.csv");
  expect(page.includes("unlisted-7f3a")).toBe(false);
});

test("a link's secret is not kept, and Refresh asks for it", async () => {
  served = MAY;
  const thread = ana.thread();
  await thread.call("load_url", { url: `${site.url}/keyed.csv?key=sesame` });
  await put("keyed", thread, "keyed");
  expect(JSON.stringify(await sql("SELECT * FROM library"))).not.toContain("sesame");
  const [{ name }] = (await ana.json("/library/keyed/secrets")).secrets;
  expect((await (await refresh("keyed")).json()).detail).toContain(name);
  served = JUNE;
  expect((await (await refresh("keyed", { secrets: { [name]: "sesame" } })).json()).changed).toBe(
    true,
  );
  expect(JSON.stringify(await sql("SELECT * FROM library"))).not.toContain("sesame");
});

test("it is in backups, outlasts retention in its newest version, and counts towards the quota", async () => {
  const noise = (seed) =>
    `word\n${Array.from({ length: 16_000 }, (_, at) => (Math.sin(at + seed) * 1e16).toString(36)).join("\n")}`;
  await keepFile("large", noise(0.1));
  await keepFile("large", noise(0.2));
  const file = join(app.env.DATA_DIR, "backup.gz");
  await backUp(app.services.database, file);
  const other = await startApp({ AUTH_USERS: app.env.AUTH_USERS, MAX_STORED_MB: "1" });
  try {
    const there = createClient(() => other.url, login("ana"));
    const ask = (database, text) => database.query(text);
    await restore(other.services.database, file);
    expect(await there.json("/library")).toEqual(await ana.json("/library"));
    await ask(other.services.database, "DELETE FROM threads");
    await expect(there.thread().upload("more.csv", noise(0.3))).rejects.toThrow("MAX_STORED_MB");

    await ask(other.services.database, "UPDATE library SET created_at = now() - interval '9 days'");
    await ask(other.services.database, "UPDATE blobs SET touched_at = now() - interval '9 days'");
    await other.restart({ RETENTION_DAYS: "7", MAX_STORED_MB: "100" });
    const large = async () =>
      (await there.json("/library")).items.find((it) => it.name === "large");
    await expect.poll(async () => (await large()).versions).toMatchObject([{ version: 2 }]);
    expect(await there.thread().call("query", { sql: "FROM large" })).toMatchObject({
      text: expect.stringContaining("16,000 rows"),
    });
  } finally {
    await other.close();
  }
  const held = "SELECT FROM blobs WHERE bytes > 100000";
  expect(await sql(held)).toHaveLength(4);
  await remove("/library/large");
  expect(await sql(held)).toEqual([]);
});
