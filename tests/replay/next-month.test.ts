import { afterAll, describe, expect, test } from "vitest";
import { answer, verdicts } from "../support/claims.ts";
import { startLoopback } from "../support/loopback.ts";
import { lacks } from "../support/needs.ts";
import { expectSameReplay } from "../support/replay.ts";
import { calling, useScriptedApp } from "../support/scripted-app.ts";

let served = "";
const site = await startLoopback(() => new Response(served));
afterAll(() => site.close());
const { app, model } = useScriptedApp({ ALLOWED_DATA_HOSTS: new URL(site.url).host });

const MAY = "district,renters,rent\nHarbour,4820,910\nHillside,3115,780\nOld Town,1260,1020\n";
const again = (thread, json = {}) => app.json(`${thread.path}/replays`, { json });
const keep = (name, thread, value) =>
  app.json(`/library/${name}`, { method: "PUT", json: { threadId: thread.id, value } });

/** Uploads to a thread of its own, as the page does, and gives the swap that names it. */
async function staged(text, name = "june.csv") {
  const thread = app.thread();
  return { threadId: thread.id, value: (await thread.upload(name, text)).name };
}

async function withTotal(text = MAY, fields = {}) {
  const thread = app.thread();
  await thread.upload("may.csv", text, fields);
  await thread.call("query", {
    sql: "SELECT sum(renters)::INT AS total, max(rent) AS top FROM may",
  });
  return thread;
}

const totalIn = async ({ threadId }) => (await app.thread(threadId).rows("rows_1"))[0];
const proposals = ({ questions }) =>
  Object.fromEntries(questions.flatMap((it) => it.columns).map((it) => [it.name, it.proposed]));

describe("columns", () => {
  test("that were renamed are asked about, and nothing is worked out until they are mapped", async () => {
    const thread = await withTotal();
    const swap = {
      may: await staged("Monthly rent,area,tenants\n930,Harbour,4900\n800,Hillside,3000\n"),
    };
    const { total: threads } = await app.json("/threads");
    const asked = await again(thread, { swap });
    expect(proposals(asked)).toEqual({
      district: "area",
      renters: "tenants",
      rent: "Monthly rent",
    });
    expect(asked.questions[0].columns[0].examples).toEqual(["Harbour", "Hillside", "Old Town"]);
    expect(asked.steps.map(({ status }) => status)).toEqual(["failed", "skipped"]);
    expect([asked.same, asked.threadId, (await app.json("/threads")).total]).toEqual([
      false,
      undefined,
      threads,
    ]);

    const report = await again(thread, {
      swap,
      mapping: { "may.csv": { columns: proposals(asked) } },
    });
    expect(await totalIn(report)).toEqual({ total: 7900, top: 930 });

    // The new thread remembers the mapping, and does not hold a later file to it.
    const june = app.thread(report.threadId);
    await expectSameReplay(app, june);
    const july = { may: await staged("area,tenants,Monthly rent\nHarbour,5000,950\n") };
    expect(await totalIn(await again(june, { swap: july }))).toEqual({ total: 5000, top: 950 });
    expect(await totalIn(await again(june, { swap: { may: await staged(MAY) } }))).toEqual({
      total: 9195,
      top: 1020,
    });
  });

  test("in another order or letter case are put back by name", async () => {
    const thread = await withTotal();
    await thread.call("query", { sql: "SELECT sum(#2)::INT AS second FROM may" });
    const text = "RENT,District,renters\n910,Harbour,4820\n780,Hillside,3115\n1020,Old Town,1260\n";
    const report = await again(thread, { swap: { may: await staged(text) } });
    expect(report).toMatchObject({ same: true, questions: [] });
    expect(report.steps[0].reason).toContain("another order");
  });

  test.each([
    [
      "whose cells have changed places",
      "district,renters,rent\nHarbour,930,4900\nHillside,800,3000\n",
      { renters: "rent", rent: "renters" },
    ],
    ["that are gone, and were used", "district,rent\nHarbour,930\n", { renters: null }],
    [
      "that now hold text",
      "district,renters,rent\nHarbour,4900,high\nHillside,3000,low\n",
      { rent: null },
    ],
  ])("%s are asked about", async (_what, text, proposed) => {
    expect(
      proposals(await again(await withTotal(), { swap: { may: await staged(text) } })),
    ).toEqual(proposed);
  });

  test("of codes stay text, with a doubt, when none has a leading zero", async () => {
    const thread = await withTotal("area,renters,rent\n01,5,9\n12,6,8\n");
    const report = await again(thread, {
      swap: { may: await staged("area,renters,rent\n1,5,9\n12,6,8\n") },
    });
    const june = app.thread(report.threadId);
    expect((await june.rows("may")).map(({ area }) => area)).toEqual(["1", "12"]);
    expect((await june.values()).at(-1).origin.doubts).toEqual([
      expect.stringContaining("leading zeros"),
    ]);
    await expectSameReplay(app, june);
  });

  test("whose reading is in doubt are settled by the mapping", async () => {
    const thread = await withTotal();
    const swap = {
      may: await staged("district;renters;rent\nHarbour;4.900;930\nHillside;3.000;800\n"),
    };
    const [{ readings }] = (await again(thread, { swap })).questions;
    expect(readings[0].choices.map((it) => it.corrections)).toContainEqual({ decimal: "," });
    const mapping = { may: { reading: { decimal: "," } } };
    expect((await totalIn(await again(thread, { swap, mapping }))).total).toBe(7900);
  });

  test("keep their corrections under new names, and rows dropped by number do not carry over", async () => {
    const thread = app.thread();
    await thread.upload("may.csv", MAY);
    const json = { missing: { renters: [1260] }, dropRows: [2] };
    const { name } = await app.json(`${thread.path}/files/may/reread`, { json });
    await thread.call("query", { sql: `SELECT sum(renters)::INT AS total FROM ${name}` });
    const swap = { [name]: await staged(MAY.replace("renters", "tenants")) };
    const report = await again(thread, {
      swap,
      mapping: { [name]: { columns: { renters: "tenants" } } },
    });
    expect(await totalIn(report)).toEqual({ total: 4820 + 3115 });
    expect(report.steps[1].reason).toContain("That was not done to this one");
  });

  test("of a link are asked about too", async () => {
    served = MAY;
    const thread = app.thread();
    await thread.call("load_url", { url: `${site.url}/may.csv` });
    await thread.call("query", { sql: "SELECT sum(renters)::INT AS total FROM may" });
    served = "district,tenants,rent\nHarbour,4900,930\n";
    expect(proposals(await again(thread))).toEqual({ renters: "tenants" });
    const report = await again(thread, { mapping: { may: { columns: { renters: "tenants" } } } });
    expect(await totalIn(report)).toEqual({ total: 4900 });
    await expectSameReplay(app, app.thread(report.threadId));
  });

  test.each([
    [{ mai: {} }, "did not read"],
    [{ may: { columns: { tenants: "renters" } } }, "earlier names go on the left"],
  ])("a mapping of what is not there is refused: %j", async (mapping, detail) => {
    const response = await app.request(`${(await withTotal()).path}/replays`, {
      json: { mapping },
    });
    expect((await response.json()).detail).toContain(detail);
  });
});

describe("an answer", () => {
  const own = (district) => `renters FROM may WHERE district = '${district}'`;
  const JUNE = "district,renters,rent\nHarbour,2953,700\nHillside,3115,780\nOld Town,1301,1020\n";
  const SENTENCES = [
    ["There are **{{9,195 | sum(renters) FROM may}}** renters.", "updated"],
    [
      "That is {{about 9.2 thousand | sum(renters) FROM may}} in {{3 | count(*) FROM may}} districts.",
      "updated",
    ],
    ["The top rent is {{1,020 | max(rent) FROM may}}.", "holds"],
    [
      "{{Harbour | arg_max(district, renters) FROM may}} has the most. It has {{4,820 | max(renters) FROM may}}.",
      "false",
      "check",
    ],
    ["Harbour leads with {{4,820 | max(renters) FROM may}}.", "false"],
    [`Harbour is first, with {{4,820 | ${own("Harbour")}}}.`, "check"],
    [`Old Town has {{1,260 | ${own("Old Town")}}}.`, "updated"],
    ["Rents {{rose | avg(rent) > 850 FROM may}}.", "false"],
    ["They rose by {{6.3% | avg(rent) / 850 - 1 FROM may}}.", "false"],
    [
      "The mean rose from {{850 | min(rent) * 0 + max(rent) - 170 FROM may}} to {{903 | avg(rent) FROM may}}.",
      "check",
    ],
    ["Hillside is the cheapest.", "check"],
    ["Shall I go on?", "words"],
  ];

  test("has its figures worked out afresh, and its sentences that no longer hold marked", async () => {
    const thread = app.thread();
    await thread.upload("may.csv", MAY);
    const first = await answer(model, thread, SENTENCES.map(([text]) => text).join("\n\n"));
    expect(first.claims.filter(({ reason }) => reason)).toEqual([]);
    const unchanged = await expectSameReplay(app, thread);
    expect(unchanged.answers[0].sentences.flatMap(({ reasons }) => reasons)).toEqual([]);

    const report = await again(thread, { swap: { may: await staged(JUNE) } });
    const [{ sentences }] = report.answers;
    expect(sentences.map(({ status }) => status)).toEqual(
      SENTENCES.flatMap(([, ...statuses]) => statuses),
    );
    expect(sentences[0].parts).toEqual([
      { text: "There are " },
      { text: "9,195", now: "7,369" },
      { text: " renters." },
    ]);
    expect(sentences[6].reasons).toEqual([
      "By this figure Harbour was 1st of 3, and is now 2nd of 3.",
    ]);

    const { messages } = await app.thread(report.threadId).read();
    const { content } = messages.findLast(({ role }) => role === "assistant");
    const { claims } = messages.findLast((it) => it.activityType === "answer.grounding").content;
    expect(content).toContain(
      "There are **7,369** renters.\n\nThat is about 7.4 thousand in 3 districts.",
    );
    expect(verdicts(claims)).toEqual([
      "7,369 derived",
      "about 7.4 thousand derived",
      "3 supported",
      "1,020 supported",
      "Harbour contradicted",
      "4,820 contradicted",
      "Harbour uncited",
      "4,820 contradicted",
      "4,820 contradicted",
      "1,301 supported",
      "rose contradicted",
      "6.3% contradicted",
      "850 derived",
      "903 contradicted",
      "Hillside uncited",
    ]);
    expect(claims[7].source.doubts).toContain(
      "Its sentence no longer holds. Its figure no longer belongs to Harbour.",
    );

    model.reset();
    await answer(model, app.thread(report.threadId), "Yes.");
    expect(JSON.stringify(model.requests[0])).toContain("{{7,369 | sum(renters) FROM may}}");
  });

  test("is to be checked where a query has last month's figure written into it", async () => {
    const thread = app.thread();
    await thread.upload("may.csv", MAY);
    await answer(model, thread, "{{9,195 | sum(renters) FROM may}} rent.");
    await thread.call("query", { sql: "SELECT district, renters / 9195 AS share FROM may" });
    await answer(model, thread, "The least is {{13.7% | min(share) FROM rows_1}}.");
    const { answers } = await again(thread, { swap: { may: await staged(JUNE) } });
    expect(answers[1].sentences).toMatchObject([
      { status: "check", reasons: [expect.stringContaining("9,195")] },
    ]);
  });

  test("rests on the tables that its citation names, and not on those whose names are part of theirs", async () => {
    const thread = app.thread();
    await thread.upload("may.csv", MAY);
    await answer(model, thread, "{{3 | count(*) FROM may WHERE district <> 'may_2'}}");
    await thread.upload("may.csv", MAY);
    expect((await app.json(`${thread.path}/recipe`)).answers[0].figures[0].from).toEqual(["may"]);
  });
});

test.skipIf(lacks("spatial"))(
  "the new map has the user's styles, on the new rows and under new column names",
  async () => {
    const thread = app.thread();
    await thread.upload(
      "shops.csv",
      "name,sales,lon,lat\nA,10,-9.14,38.71\nB,20,-9.15,38.72\nC,30,-9.16,38.73\n",
    );
    model.script(
      calling("query", { sql: "FROM shops WHERE sales > 0" }),
      "{{3 | count(*) FROM rows_1}} shops.",
    );
    await thread.ask("Map the shops");
    const { style } = await app.json(`${thread.path}/values/rows_1/style`, {
      json: { color_by: "sales", method: "equal", classes: 2 },
    });
    const { revision, intent } = await thread.map();
    intent["plumbline:layers"] = [
      { id: "shops", visible: false, title: "shops.csv" },
      { id: "rows_1", title: "Mine", style },
    ];
    await app.json(`${thread.path}/map`, { method: "PUT", json: { revision, intent } });

    const swap = { shops: await staged("name,sales,p,q\nA,100,-9.14,38.71\nB,300,-9.15,38.72\n") };
    const asked = await again(thread, { swap });
    expect(proposals(asked)).toEqual({ lon: "p", lat: "q" });
    const { threadId } = await again(thread, {
      swap,
      mapping: { shops: { columns: proposals(asked) } },
    });
    expect((await app.thread(threadId).map()).intent["plumbline:layers"]).toMatchObject([
      { id: "shops", visible: false, title: "june.csv" },
      { id: "rows_1", title: "Mine", style: { color: { breaks: [100, 200, 300] } } },
    ]);
    expect(await app.thread(threadId).turns()).toMatchObject([
      { question: "Map the shops", status: "finished" },
    ]);
  },
);

describe("the library", () => {
  async function put(name, text) {
    const { threadId, value } = await staged(text);
    await keep(name, { id: threadId }, value);
  }

  test("gives a replay its newest version, unless the work named one", async () => {
    await put("rents", MAY);
    const thread = app.thread();
    const sql =
      "SELECT sum(renters)::INT AS total, (SELECT sum(renters)::INT FROM rents_v1) AS first FROM rents";
    await thread.call("query", { sql });
    await answer(model, thread, "{{9,195 | sum(renters) FROM rents}}.");
    await expectSameReplay(app, thread);

    await put("rents", "district,tenants,rent\nHarbour,4900,930\n");
    expect(proposals(await again(thread))).toEqual({ renters: "tenants" });
    const report = await again(thread, { mapping: { rents: { columns: { renters: "tenants" } } } });
    expect(await totalIn(report)).toEqual({ total: 4900, first: 9195 });
    expect(report.releases).toEqual([{ name: "rents", was: "version 1", now: "version 2" }]);
    expect(report.answers[0].sentences[0].parts[0]).toEqual({ text: "9,195", now: "4,900" });
    await expectSameReplay(app, app.thread(report.threadId));

    const fromFile = await again(thread, {
      swap: { rents: await staged("district,renters,rent\nHarbour,7,930\n") },
    });
    expect(await totalIn(fromFile)).toEqual({ total: 7, first: 9195 });
    await expectSameReplay(app, app.thread(fromFile.threadId));

    await app.request("/library/rents", { method: "DELETE" });
    expect(await again(thread)).toMatchObject({ same: true });
  });

  test("can stand in for an upload", async () => {
    await put("latest", "district,renters,rent\nHarbour,4900,930\n");
    const report = await again(await withTotal(), { swap: { may: { library: "latest" } } });
    expect(await totalIn(report)).toEqual({ total: 4900, top: 930 });
  });
});
