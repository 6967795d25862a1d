import { expect, test } from "vitest";
import { presentedIn } from "../../src/transcript/calls.ts";
import { calling, useScriptedApp } from "../support/scripted-app.ts";

const { app, model } = useScriptedApp();
const look = calling("query", { sql: "SELECT name, geometry FROM us_states", scratch: true });
const layersOf = async (thread) =>
  (await thread.map()).intent["plumbline:layers"].map(({ id }) => id);
const cardsOf = async (thread) => presentedIn((await thread.read()).messages);

test("a scratch query is stored for the model, and is no card or layer until it is presented", async () => {
  const thread = app.thread();
  const count = calling("query", { sql: "SELECT count(*) AS n FROM rows_1" });
  model.script(look, count, "Done.");
  const { activities } = await thread.ask("Count the states");
  expect([await cardsOf(thread), await layersOf(thread)]).toEqual([["rows_2"], []]);
  expect(activities("mcp.view")).toHaveLength(1);

  const show = calling("show_result", { value: "@state:rows_1" });
  model.script(show, show, "There.");
  const shown = await thread.ask("Show me");
  expect([await cardsOf(thread), await layersOf(thread)]).toEqual([
    ["rows_2", "rows_1"],
    ["rows_1"],
  ]);
  expect(shown.activities("state.presented")).toHaveLength(1);
});

test("the model is told how a file was read, and each column's type, gaps and range", async () => {
  const thread = app.thread();
  const { notes } = await thread.upload("rents.csv", "zip;rent\n01234;700,5\n05678;\n09999;1250\n");
  model.script("Hello.");
  await thread.ask("What is in it?");
  const told = model.requests[0].messages.at(-1).content;
  expect(notes.length).toBeGreaterThan(0);
  for (const note of notes) expect(told).toContain(note);
  expect(told).toMatch(/zip VARCHAR: .*'01234'/);
  expect(told).toMatch(/rent \S+: NULL in 1 row; 700\.5 to 1250/);
});
