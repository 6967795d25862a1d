import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { brotliDecompressSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { packagePath } from "../../src/base/package.ts";
import { restore } from "../../src/postgres/backup.ts";
import { startApp } from "../support/app.ts";
import { calling, useScriptedModel } from "../support/scripted-app.ts";
import { createStorage } from "../support/storage.ts";

const fixture = (name) => packagePath(`tests/upgrades/0.1.0/${name}`);
const read = (name) => JSON.parse(readFileSync(fixture(name), "utf8"));

/** What the release answered on each route. Today's answers may have more fields, never fewer. */
const { "/threads/clinics": served, ...otherRoutes } = read("served.json");

const model = useScriptedModel();

const WAYS_IN = {
  async "data folder"() {
    const { env, remove } = await createStorage("none");
    const input = brotliDecompressSync(readFileSync(fixture("data.tar.br")));
    execFileSync("tar", ["-xf", "-"], { cwd: env.DATA_DIR, input });
    return { app: await startApp({ ...model.env, ...env }, { database: "none" }), remove };
  },
  async backup() {
    const app = await startApp(model.env);
    await restore(app.services.database, fixture("backup.gz"));
    return { app };
  },
};

describe.each(Object.keys(WAYS_IN))("a %s of 0.1.0", (way) => {
  let app;
  let remove;
  let thread;
  beforeAll(async () => {
    ({ app, remove } = await WAYS_IN[way]());
    thread = app.thread("clinics");
  });
  afterAll(async () => {
    await app?.close();
    await remove?.();
  });

  test("has every message, mark and pending question", async () => {
    const claims = served.messages.flatMap(({ content }) => content?.claims ?? []);
    expect(claims).toContainEqual(expect.objectContaining({ text: "780", status: "supported" }));
    expect(claims).toContainEqual(expect.objectContaining({ status: "unsupported" }));

    const now = await thread.read();
    // A migration may add activities, but no words.
    const messages = now.messages.filter(
      ({ id, role }) => role !== "activity" || served.messages.some((was) => was.id === id),
    );
    expect({ ...now, messages }).toMatchObject(served);
  });

  test.each(Object.keys(otherRoutes))("answers %s as the release did", async (path) => {
    expect(await app.json(path)).toMatchObject(otherRoutes[path]);
  });

  test("replays from the upload as it came, to the same results and figures", async () => {
    const { steps, figures } = read("replayed.json");
    expect(await app.json(`${thread.path}/replays`, { json: {} })).toMatchObject({
      same: true,
      steps,
      figures: figures.map(({ turn, text, status }) => ({ turn, text, status })),
    });
  });

  test("takes the answer to its question, and goes on with the old messages and values", async () => {
    const sql = "SELECT name FROM clinics WHERE district = 'Harbour' ORDER BY 1";
    model.script(calling("query", { sql }), "They are in the table.");
    const [{ id: interruptId }] = served.interrupts;
    const resume = [{ interruptId, status: "resolved", payload: "Harbour" }];
    const { answer } = await thread.ask("", { messages: [], resume });

    expect(answer).toBe("They are in the table.");
    expect(JSON.stringify(model.requests[0].messages)).toMatch(
      /How many patients has each district\?.*Which district\?.*Harbour"}/,
    );
    expect(await thread.rows("rows_4")).toEqual([{ name: "Hôpital Quai" }, { name: "Mill Lane" }]);
    expect((await thread.read()).interrupts).toEqual([]);
  });
});
