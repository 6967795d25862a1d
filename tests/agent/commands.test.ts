import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseCommands } from "../../src/agent/commands.ts";
import { useApp } from "../support/app.ts";
import { PROBE } from "../support/scripted-app.ts";

describe("reading commands", () => {
  test.each([
    ['/t a=1 b="two words" c=[1,2] d={"e": 1}', { a: 1, b: "two words", c: [1, 2], d: { e: 1 } }],
    ["/t place=@state:a/b/c zip=02134 on=true", { place: "@state:a/b/c", zip: "02134", on: true }],
    [
      "/t a='two words' b=“as phones type” c=O'Hare",
      { a: "two words", b: "as phones type", c: "O'Hare" },
    ],
    ['/t sql="SELECT 1\n/2 AS \\"a\\""', { sql: 'SELECT 1\n/2 AS "a"' }],
    ['/t d={"e": "]}"}', { d: { e: "]}" } }],
  ])("%j", (text, expected) => {
    expect(parseCommands(text)).toEqual([{ name: "t", arguments: expected }]);
  });

  test.each(["hello", "/usr/bin is a folder", "what is 1 /2"])("%j is prose", (text) => {
    expect(parseCommands(text)).toBeUndefined();
  });

  test.each(['/t a="open', "/t a=[1,", "/t a=two words", "/t a={e: 1}"])(
    "%j is refused with the form",
    (text) => {
      expect(() => parseCommands(text)).toThrow(/A command reads/);
    },
  );

  test("reads back any JSON that was written", () => {
    const word = fc.stringMatching(/^[a-z][a-z_]{0,8}$/);
    const command = fc.record({
      name: word,
      arguments: fc.dictionary(word, fc.jsonValue({ maxDepth: 3 })),
    });
    const line = (each) =>
      [
        `/${each.name}`,
        ...Object.entries(each.arguments).map(([key, value]) => `${key}=${JSON.stringify(value)}`),
      ].join(" ");
    fc.assert(
      fc.property(fc.array(command, { minLength: 1, maxLength: 4 }), (commands) => {
        expect(parseCommands(commands.map(line).join("\n"))).toEqual(
          JSON.parse(JSON.stringify(commands)),
        );
      }),
      { seed: 7, numRuns: 300 },
    );
  });
});

describe("with no model", () => {
  const app = useApp(PROBE);

  test("several lines run in order as one turn, up to the first failure", async () => {
    const thread = app.thread();
    const { calls, answer } = await thread.ask(
      "/scatter points=3\n/measure layer=@state:points\n/keep content=refuse\n/keep content=1",
    );
    expect(calls.map(({ name }) => name)).toEqual(["scatter", "measure", "keep"]);
    expect([answer, await thread.value("size_1")]).toEqual(["Refused.", 3]);
    expect(await thread.turns()).toHaveLength(1);
  });

  test("a question gets 503, makes no thread, and gives a curl command that works", async () => {
    const thread = app.thread();
    const response = await thread.start("hello");
    const { error, detail } = await response.json();
    expect([response.status, error]).toEqual([503, "no_model"]);
    expect((await app.request(thread.path)).status).toBe(404);

    const [, url, body] = detail.match(/curl -N (\S+) -d '(.*)'/);
    const headers = { "content-type": "application/x-www-form-urlencoded" };
    const stream = await (await fetch(url, { method: "POST", headers, body })).text();
    expect(stream).toContain("[state updated: duckdb-analyst/get_place/place]");
  });
});
