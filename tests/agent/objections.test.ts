import { expect, test } from "vitest";
import { useApp } from "../support/app.ts";
import { calling, useScriptedModel } from "../support/scripted-app.ts";

const model = useScriptedModel();
const app = useApp(() => model.env);

const SQL = "SELECT name FROM us_states";
const CALL = JSON.stringify({ name: "query", arguments: { sql: SQL } }, null, 2);
const fenced = (language, text) => `\`\`\`${language}\n${text}\n\`\`\``;
const objection = () => model.requests.at(-1).messages.at(-1).content;

test.each([
  `Here is the call:\n\n${CALL}`,
  `Here is the call:\n${fenced("json", CALL)}\nIt lists them.`,
  `I need to call \`query\` with:\n${fenced("json", JSON.stringify({ sql: SQL }))}`,
  `Give this to \`query\`:\n${fenced("sql", SQL)}`,
])(
  "a call that is only described is not run, and the model is told to make it: %j",
  async (text) => {
    model.script(text, text);
    const { calls } = await app.thread().ask("List the states");
    expect([calls, model.requests.length]).toEqual([[], 2]);
    expect(objection()).toContain("you only described a call");
  },
);

test.each([
  ["a tool's name alone", ["The `query` tool runs SQL."]],
  ["JSON alone", [`A point looks like this:\n${fenced("json", '{"type": "Point"}')}`]],
  [
    "a call that was also made",
    [calling("query", { sql: SQL }), `I ran:\n${fenced("json", CALL)}`],
  ],
])("%s is an answer", async (_, replies) => {
  model.script(...replies);
  const { answer } = await app.thread().ask("Tell me");
  expect([answer, model.requests.length]).toEqual([replies.at(-1), replies.length]);
});

test.each([
  [[], "Call the right function now"],
  [[calling("query", { sql: SQL })], "give your whole answer again"],
])("an untraced figure after the calls %j gets: %s", async (calls, advice) => {
  model.script(...calls, "There are 4,321 cafes.", "I do not know.");
  await app.thread().ask("How many cafes are there?");
  expect(objection()).toContain('supports "4,321"');
  expect(objection()).toContain(advice);
});
