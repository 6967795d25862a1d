import { once } from "node:events";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { importFile } from "../../src/formats/import.ts";
import { startApp, useApp } from "../support/app.ts";
import { createClient } from "../support/client.ts";
import { lacks } from "../support/needs.ts";
import { PROBE } from "../support/scripted-app.ts";

const AUTH_USERS = "ana:password,ben:password";
const app = useApp({ ...PROBE, AUTH_USERS });
const login = (name) => ({ authorization: `Basic ${btoa(`${name}:password`)}` });
const [ana, ben] = ["ana", "ben"].map((name) => createClient(() => app.url, login(name)));
const remove = (user, { path }) => user.request(path, { method: "DELETE" });
const sql = (text, parameters) => app.services.database.query(text, parameters);
const filesOf = ({ env }, { hash }) =>
  readdirSync(join(env.DATA_DIR, "cache"), { recursive: true }).filter((name) =>
    name.includes(hash),
  );

test("two users may each have a thread of one name, and never see the other's", async () => {
  const [hers, his] = [ana.thread("demo"), ben.thread("demo")];
  await hers.upload("a.csv", "salary\n1");
  const { events } = await his.ask("/keep content=his");
  expect([events[0].threadId, events.at(-1).threadId]).toEqual(["demo", "demo"]);
  expect((await his.values()).map(({ name }) => name)).toEqual(["item_1"]);
  await remove(ben, his);
  expect(await hers.rows("a")).toEqual([{ salary: 1 }]);
  expect((await ana.json("/threads")).threads).toMatchObject([{ threadId: "demo", turns: 0 }]);
});

test("work for a deleted thread lands in no later one of its name, and leaves no content", async () => {
  const { threads } = app.services;
  const deleted = await threads.openOrCreate("ana", "again");
  await remove(ana, ana.thread("again"));
  for (const user of [ana, ben]) await user.thread("again").ask("/echo place=x");
  const blobs = await sql("SELECT hash FROM blobs");

  const path = join(app.env.DATA_DIR, "late.csv");
  writeFileSync(path, "salary\n2");
  await expect(importFile(app.services, deleted, { path, name: "late.csv" }, {})).rejects.toThrow(
    "The thread was deleted.",
  );
  await expect(threads.branch(deleted, "twig", 0)).rejects.toThrow("The thread was deleted.");
  for (const user of [ana, ben]) expect(await user.thread("again").values()).toEqual([]);
  expect(await sql("SELECT hash FROM blobs")).toEqual(blobs);
});

test("an upload that is still arriving does not bring its thread back", async () => {
  const thread = ana.thread();
  await thread.ask("/echo place=x");
  const headers = { ...login("ana"), "content-type": "multipart/form-data; boundary=b" };
  const upload = request(`${app.url}${thread.path}/files`, { method: "POST", headers });
  upload.write(
    '--b\r\ncontent-disposition: form-data; name="file"; filename="a.csv"\r\n\r\na\n1\n',
  );
  const scratch = join(app.env.DATA_DIR, "cache", "scratch");
  await expect.poll(() => readdirSync(scratch, { recursive: true }).join()).toContain("upload");
  await remove(ana, thread);
  const [response] = await once(upload.end("2\r\n--b--\r\n"), "response");
  expect([response.resume().statusCode, (await ana.request(thread.path)).status]).toEqual([
    404, 404,
  ]);
});

test("a client that knew the thread cannot write it back into being", async () => {
  const thread = ana.thread();
  await thread.call("scatter", { points: 1 });
  const map = await thread.map();
  await remove(ana, thread);
  const headers = { "if-match": "*" };
  const body = new FormData();
  body.set("file", new Blob(["a\n1"]), "a.csv");
  const geojson = { type: "Point", coordinates: [1, 2] };
  const replies = [
    await ana.request(`${thread.path}/map`, { method: "PUT", json: map }),
    await ana.request(`${thread.path}/map`, {
      method: "PUT",
      json: { ...map, revision: 0 },
      headers,
    }),
    await ana.request(`${thread.path}/files`, { method: "POST", body, headers }),
    await ana.request(`${thread.path}/drawings`, { json: { geojson }, headers }),
    await thread.start("/echo place=x", {}, { headers }),
    await ana.request(thread.path),
  ];
  expect(replies.map(({ status }) => status)).toEqual(Array(6).fill(404));
});

test("a branch or a run that races with a delete is whole, or is refused", async () => {
  for (let round = 0; round < 8; round++) {
    const thread = ana.thread();
    await thread.call("scatter", { points: 2 });
    const [branching, running] = await Promise.all([
      ana.request(`${thread.path}/branches`, { json: { turns: 1 } }),
      thread.start("/echo place=x", {}, { headers: { "if-match": "*" } }),
      remove(ana, thread),
    ]);
    await running.text();
    expect([200, 404]).toEqual(expect.arrayContaining([branching.status, running.status]));
    if (!branching.ok) continue;
    const branch = ana.thread((await branching.json()).threadId);
    expect([(await branch.turns()).length, (await branch.rows("points_1")).length]).toEqual([1, 2]);
  }
});

describe("a deleted thread's files", () => {
  async function drawn(server) {
    const thread = ana.thread();
    await thread.upload("wells.csv", `name,lat,lon\n${thread.id},1,2`);
    const [value] = await thread.values();
    const tile = `${thread.path}/values/wells/tiles/0/0/0`;
    expect((await createClient(server.url, login("ana")).request(tile)).status).toBe(200);
    expect(filesOf(server, value)).toHaveLength(2);
    return { thread, value };
  }

  test("go from the disk, with its tiles", async () => {
    const { thread, value } = await drawn(app);
    await remove(ana, thread);
    expect([filesOf(app, value), filesOf(app, { hash: value.originalHash })]).toEqual([[], []]);
  });

  test.skipIf(lacks("postgres"))("go from another process's too", async () => {
    const other = await startApp(
      { DATABASE_URL: app.env.DATABASE_URL, AUTH_USERS },
      { database: "none" },
    );
    onTestFinished(() => other.close());
    const { thread, value } = await drawn(other);
    await remove(ana, thread);
    await expect.poll(() => filesOf(other, value)).toEqual([]);
  });

  test("go later from a process that was not there to hear", async () => {
    const { value } = await drawn(app);
    const stray = { hash: "0".repeat(64) };
    mkdirSync(join(app.env.DATA_DIR, "cache", "tiles"), { recursive: true });
    writeFileSync(join(app.env.DATA_DIR, "cache", "tiles", `${stray.hash}.parquet`), "rows");
    await app.restart();
    await expect.poll(() => filesOf(app, stray)).toEqual([]);
    expect(filesOf(app, value)).toHaveLength(2);
  });
});
