import { describe, expect, test } from "vitest";
import { useApp } from "../../support/app.ts";
import { calling, useScriptedModel } from "../../support/scripted-app.ts";
import { modelsWith } from "../asking.ts";

const model = useScriptedModel();
const app = useApp(() => model.env);

const SQL = "SELECT name FROM us_states";
const CALL = JSON.stringify({ name: "query", arguments: { sql: SQL } }, null, 2);
const fenced = (language, text) => `\`\`\`${language}\n${text}\n\`\`\``;
const lastWords = (request = model.requests.at(-1)) => request.messages.at(-1).content;
const askOf = (name, text) => {
  const choice = { model: `openai:${name}`, baseUrl: model.env.PROVIDER_BASE_URL };
  return app.thread().ask(text, { forwardedProps: { model: choice } });
};
const askSmall = (text) => askOf("SmolLM3-3B", text);

test.each([
  ["SmolLM3-3B-Q4_K_M.gguf", {}, true],
  ["gemma3:270m", {}, true],
  ["gemma-3n-e4b-it", {}, true],
  ["llama-3.1-8b-instruct", {}, true],
  ["qwen3.5:9b", {}, false],
  ["qwen3-30b-a3b", {}, false],
  ["mixtral-8x7b", {}, false],
  ["qwen-turbo-1m", {}, false],
  ["gpt-4o-mini", {}, false],
  ["house-model", { SMALL_MODEL: "on" }, true],
  ["qwen3:4b", { SMALL_MODEL: "off" }, false],
])("whether %s with %j is small: %s", async (name, settings, small) => {
  const env = { ...model.env, PROVIDER_MODEL: `openai:${name}`, ...settings };
  expect(Boolean((await modelsWith(env).chat()).lean)).toBe(small);
});

test("a capable model may quote a call, and is not nudged", async () => {
  const quoted = `A call looks like this:\n\n${JSON.stringify(JSON.parse(CALL))}`;
  model.script(quoted, calling("query", { sql: SQL }), "Done.");
  expect(await askOf("large", "How do I call it?")).toMatchObject({ answer: quoted, calls: [] });
  await askOf("large", "List the states");
  expect(lastWords()).not.toMatch(/one or two sentences|function/);
});

describe("a small model", () => {
  test("has a shorter prompt and fewer tools, and can load the others", async () => {
    model.script("Hello.", "Hello.");
    await askOf("large", "hi");
    await askSmall("hi");
    const [large, small] = model.requests;
    const namesIn = ({ tools }) => tools.map((tool) => tool.function.name);
    expect(small.messages[0].content.length).toBeLessThan(large.messages[0].content.length / 2);
    expect(namesIn(small)).toContain("query");
    const left = namesIn(large).filter((name) => !namesIn(small).includes(name));
    const { description } = small.tools.find(
      (tool) => tool.function.name === "load_tools",
    ).function;
    expect(left.length).toBeGreaterThan(0);
    for (const name of left) expect(description).toContain(name);
  });

  test("has a call that it printed run", async () => {
    model.script(`<tool_call>${CALL}</tool_call>`, "Done.");
    expect(await askSmall("List the states")).toMatchObject({
      texts: ["Done."],
      calls: [{ stored: { rows: "rows_1" } }],
    });
    expect(lastWords()).toContain("in one or two sentences");
  });

  test.each([
    `Here is the call:\n\n${CALL}`,
    `Here is the call:\n${fenced("json", CALL)}\nIt lists them.`,
    `I need to call \`query\` with:\n${fenced("json", JSON.stringify({ sql: SQL }))}`,
    `Give this to \`query\`:\n${fenced("sql", SQL)}`,
  ])("is told to make a call that it only described: %j", async (text) => {
    model.script(text, calling("query", { sql: SQL }), "Done.");
    const { calls, last } = await askSmall("List the states");
    expect(lastWords(model.requests[1])).toContain("you only described a call");
    expect([calls.length, last.usage.map(({ inputTokens }) => inputTokens)]).toEqual([
      1,
      [200, 100],
    ]);
  });

  test.each([
    ["a tool's name alone", ["The `query` tool runs SQL."]],
    ["JSON alone", [`A point looks like this:\n${fenced("json", '{"type": "Point"}')}`]],
    ["a call that was made", [calling("query", { sql: SQL }), `I ran:\n${fenced("json", CALL)}`]],
  ])("may answer with %s", async (_, replies) => {
    model.script(...replies);
    const { answer } = await askSmall("Tell me");
    expect([answer, model.requests.length]).toEqual([replies.at(-1), replies.length]);
  });

  test("must make a mistaken call again, but only once", async () => {
    const wrong = calling("show_layer", { layer: "MODIS_Terra_Snow" });
    model.script(wrong, wrong, "Sorry.");
    await askSmall("Snow");
    expect(model.requests.slice(1).map(lastWords)).toEqual([
      expect.stringMatching(/call show_nasa_layer.*Reply with only the function call/),
      expect.stringContaining("Otherwise tell the user why"),
    ]);
  });

  test("is sent to its tools for a figure that it made up", async () => {
    model.script("There are 4,321 cafes.", "I do not know.");
    await askSmall("How many cafes are there?");
    expect(lastWords()).toMatch(/Call the right function now.*4,321/s);
  });
});
