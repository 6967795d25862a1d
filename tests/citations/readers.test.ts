import { expect, test } from "vitest";
import { markedText } from "../../src/transcript/marks.ts";
import { PYSAL } from "../statistics/answers.ts";
import { answer } from "../support/claims.ts";
import { unzip } from "../support/files.ts";
import { lacks } from "../support/needs.ts";
import { calling, useScriptedApp, watch } from "../support/scripted-app.ts";

const { app, model } = useScriptedApp();
const RENTS = "district,renters\nHarbour,4820\nHillside,3115\nOld Town,\n";
const LEAD = "{{Harbour | arg_max(district, renters) FROM rents WHERE renters > 0}} has the most.";

async function withRents() {
  const thread = app.thread();
  await thread.upload("rents.csv", RENTS);
  return thread;
}

test("a copy has numbered sources, flags, the data's value and doubts", async () => {
  const written =
    "There are {{7,935 | sum(renters) FROM rents}}, {{50% | max(renters) / 10000 FROM rents}} of 12.";
  const { answer: text, claims } = await answer(model, await withRents(), written);
  const empty = "renters is empty in 1 of the 3 rows behind this.";
  expect(markedText([{ text, claims }])).toBe(
    `There are 7,935 [1], 50% (the data gives 48.2%) [2] of 12 (not checked).

[1] 7,935: total renters in rents.csv.
[2] 48.2%, not 50%: highest renters ÷ 10000 in rents.csv. Uses 10,000 (the model's choice).
Doubt on [1, 2]: ${empty}`,
  );
});

test("a replay in which another district takes the lead names that sentence as false", async () => {
  const thread = await withRents();
  await answer(
    model,
    thread,
    `${LEAD} Hillside has {{about 3,100 | renters FROM rents WHERE district = 'Hillside'}}.`,
  );
  await thread.upload("next.csv", "district,renters\nHarbour,2950\nHillside,3120\n");
  const { figures } = await app.json(`${thread.path}/replays`, {
    json: { swap: { rents: "next" } },
  });
  expect(figures).toMatchObject([
    { status: "moved", sentence: "Harbour has the most.", was: "Harbour", now: "Hillside" },
    { status: "same", was: 3115, now: 3120 },
  ]);
  expect(figures[0].display).toMatch(/^No longer true: “Harbour has the most.”/);
});

test("the report keeps a question that was asked back, and marks an answer that was stopped", async () => {
  const thread = await withRents();
  model.script(calling("ask_user", { question: "Owners too?", options: ["Yes", "No"] }));
  await thread.ask("Who lives where?");
  model.script({ text: "Harbour has 999 and", hang: true });
  const run = watch(await thread.start("Renters only"));
  const { runId } = await run.until("RUN_STARTED");
  for (let said = ""; !said.includes("999"); )
    said += (await run.until("TEXT_MESSAGE_CONTENT")).delta;
  await app.request(`${thread.path}/runs/${runId}/cancel`, { method: "POST" });
  await run.rest();

  const files = await unzip(
    Buffer.from(await (await app.request(`${thread.path}/bundle`)).arrayBuffer()),
  );
  const copied = Buffer.from(files["report.html"])
    .toString()
    .replace(/<[^>]*>/g, "")
    .replace(/\s+/g, " ");
  expect(copied).toMatch(
    /Who lives where\? Owners too\? Renters only Harbour has 999 \(not checked\).* was stopped/,
  );
});

test("a cited scratch result is presented, and one that is not cited stays a step", async () => {
  const thread = await withRents();
  const look = (sql) => ({ name: "query", arguments: { sql, scratch: true } });
  model.script({ calls: [look("FROM rents"), look("FROM rents WHERE renters > 4000")] });
  const { activities } = await answer(model, thread, "Only {{1 | count(*) FROM rows_2}}.");
  expect(activities("state.presented")).toMatchObject([{ names: ["rows_2"] }]);
});

test("a small model is offered citations that hold as they are", async () => {
  await app.restart({ SMALL_MODEL: "on" });
  const thread = await withRents();
  const offered = ({ messages }) => /Citations: (.*)/.exec(messages.at(-1).content)[1];
  model.script(
    calling("query", { sql: "SELECT district, renters / 7 AS weekly FROM rents LIMIT 5" }),
    offered,
  );
  const { answer: text, activities } = await thread.ask("By week?");
  expect(text).toBe("3 rows, Harbour, 688.57");
  expect(activities("answer.grounding")[0].claims.map(({ status }) => status)).toEqual([
    "supported",
    "supported",
    "derived",
  ]);

  // 3,115 is the least.
  const sql = "SELECT min(renters) / 1e10 AS tiny, min(renters) / 31.151 AS near FROM rents";
  model.script(calling("query", { sql }), offered);
  expect((await thread.ask("And these?")).answer).toBe("0.000000312, 100.0");
});

test.skipIf(lacks("spatial"))("they are of the row that leads the preview", async () => {
  await app.restart({ SMALL_MODEL: "on" });
  const thread = app.thread();
  const features = PYSAL.districts.features.map((each, at) => ({
    ...each,
    properties: { name: `Ward ${at}`, ...each.properties },
  }));
  await thread.upload("wards.geojson", JSON.stringify({ ...PYSAL.districts, features }));
  model.script(calling("find_hot_spots", { layer: "@state:wards", column: "cases" }), "Done.");
  await thread.ask("Where are the clusters?");
  const { content } = model.requests.at(-1).messages.at(-1);
  const [, leading] = /\["(Ward \d+)"/.exec(content);
  expect(leading).not.toBe("Ward 0");
  expect(content).toContain(`{{${leading} | "name" FROM hot_spots_1 ORDER BY "p" LIMIT 1}}`);
});
