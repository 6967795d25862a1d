import { expect, test } from "vitest";
import { useApp } from "../support/app.ts";
import { PROBE } from "../support/scripted-app.ts";

const app = useApp(PROBE);
const recordsIn = (items) => items.flatMap(({ metadata }) => metadata?.call ?? []);

test("a call leaves one record, the same in the stream and on a reload", async () => {
  const thread = app.thread();
  const { events, calls } = await thread.ask(
    '/guess records=[{"n":1}] doubt="Read as metres."\n/query sql="FROM guessed_1"\n/keep content=refuse',
  );
  const doubts = ["Read as metres."];
  expect(recordsIn(events)).toMatchObject([
    {
      id: calls[0].id,
      tool: "guess",
      arguments: { records: [{ n: 1 }] },
      read: [],
      made: { guessed: "guessed_1" },
      doubts,
      outcome: { message: "Guessed. [state updated: nothing]" },
    },
    { tool: "query", read: ["guessed_1"], made: { rows: "rows_1" }, doubts },
    { tool: "keep", made: {}, outcome: { failure: { error: "not_found", detail: "Refused." } } },
  ]);
  const { messages } = await app.json(`/threads/${thread.id}`);
  expect(recordsIn(messages)).toEqual(recordsIn(events));
});

test("a doubt travels to all that is made from its value, and to nothing else", async () => {
  const thread = app.thread();
  await thread.ask('/guess records=[{"n":1}] doubt="Read as metres."\n/query sql="SELECT 1 AS n"');
  const json = { table: "guessed_1", rowNumbers: [0] };
  await app.json(`/threads/${thread.id}/selections`, { json });
  await thread.ask('/query sql="FROM selection_1 JOIN rows_1 USING (n)"');
  expect((await thread.values()).map(({ origin }) => [origin.type, origin.doubts])).toEqual([
    ["call", ["Read as metres."]],
    ["call", []],
    ["selection", ["Read as metres."]],
    ["call", ["Read as metres."]],
  ]);
});
