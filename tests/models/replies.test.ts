import fc from "fast-check";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { PrintedCallFilter } from "../../src/models/small/printed-calls.ts";
import { ThinkingFilter } from "../../src/models/thinking-filter.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { ask, modelsWith } from "./asking.ts";

let fake = null;
let model = null;
beforeAll(async () => {
  fake = await startScriptedModel();
  model = await modelsWith({ ...fake.env, SMALL_MODEL: "on" }).chat();
});
beforeEach(() => fake.reset());
afterAll(() => fake.close());

function replyTo(reply, request = {}) {
  fake.script(reply);
  return ask(model, request);
}

const GRAZ = '{"name":"geocode","arguments":{"place":"Graz"}}';
const places = ({ message }) => message.tool_calls.map(({ args }) => args.place);

describe("thinking", () => {
  test.each([
    [["<thi", "nk>hm</th", "ink>Three parks."], "Three parks."],
    [["\n<thinking>a < b</thinking>\n\n", "Three parks."], "Three parks."],
    [["Three <think>or four?</think>parks."], "Three parks."],
    [["<think>never finished"], ""],
    [["Models print `", "<think>` and `</think>`."], "Models print `<think>` and `</think>`."],
    [["A <think> tag, and 1 <", " 2 <th"], "A <think> tag, and 1 < 2 <th"],
  ])("%j is answered as %j", async (chunks, answer) => {
    const { text, message } = await replyTo({ chunks });
    expect([text, message.content]).toEqual([answer, answer]);
  });
});

describe("a call printed as text", () => {
  test.each([
    GRAZ,
    `<think>Easy.</think>\n${GRAZ}\n`,
    `[${GRAZ}]`,
    `[\n  ${GRAZ}\n]`,
    `\`\`\`json\n${GRAZ}\n\`\`\``,
    `<tool_call>\n${GRAZ}\n</tool_call>`,
    `[TOOL_CALLS] [${GRAZ}]`,
    '[TOOL_CALLS]geocode[ARGS]{"place":"Graz"}',
    '<|python_tag|>{"name":"geocode","parameters":{"place":"Graz"}}',
    '{"type":"function","function":{"name":"geocode","arguments":"{\\"place\\":\\"Graz\\"}"}}',
    "<tool_call>\n<function=geocode>\n<parameter=place>\nGraz\n</parameter>\n</function>\n</tool_call>",
  ])("is run and never shown: %j", async (printed) => {
    const reply = await replyTo(printed);
    expect(reply.text).toBe("");
    expect(reply.calls).toMatchObject([{ name: "geocode", json: '{"place":"Graz"}' }]);
    expect(places(reply)).toEqual(["Graz"]);
  });

  test("may follow a sentence, and may be repeated", async () => {
    const reply = await replyTo(
      `Looking.\n<tool_call>${GRAZ}</tool_call>\n<tool_call>${GRAZ}</tool_call>`,
    );
    expect(reply.text).toBe("Looking.");
    expect(places(reply)).toEqual(["Graz", "Graz"]);
  });

  test("is run when it is a paragraph of its own, without the result made up after it", async () => {
    expect(await replyTo(`Here is the call:\n\n${GRAZ}\n\nGraz is at 47° north.`)).toMatchObject({
      text: "Here is the call:",
      calls: [{ name: "geocode" }],
    });
  });

  test.each([
    `You could send ${GRAZ}`,
    `For example:\n\`\`\`json\n${GRAZ}\n\`\`\``,
    `For example:\n\`\`\`\n<tool_call>${GRAZ}</tool_call>\n\`\`\``,
    `${GRAZ} is how a call looks.`,
    "<function=geocode>is how it starts</function>",
    '{"name":"launch","arguments":{}}',
    '{"name":"geocode","population":300000}',
    "[Graz](https://example.org) is in Styria.",
  ])("stays text when it is quoted or is no call of an offered tool: %j", async (printed) => {
    // For those that it is asked to make after all.
    fake.respondWith("");
    expect(await replyTo(printed)).toMatchObject({ text: printed, calls: [] });
  });
});

test("the answer does not depend on where the stream is cut", () => {
  const word = fc.constantFrom(
    "<think>",
    "</think>",
    "<tool_call>",
    "</tool_call>",
    GRAZ,
    "\n",
    "`",
    "<",
    "[",
    "a b",
    " ",
  );
  function filtered(chunks) {
    const [thinking, printed] = [new ThinkingFilter(), new PrintedCallFilter(["geocode"])];
    const shown =
      chunks.map((chunk) => printed.push(thinking.push(chunk))).join("") +
      printed.push(thinking.end());
    const { text, calls } = printed.end();
    return { text: shown + text, calls };
  }
  fc.assert(
    fc.property(fc.array(word), fc.integer({ min: 1, max: 9 }), (words, size) => {
      const whole = words.join("");
      expect(filtered(whole.match(new RegExp(`.{1,${size}}`, "gs")) ?? [])).toEqual(
        filtered([whole]),
      );
    }),
    { seed: 1, numRuns: 2000 },
  );
});

describe("calls from servers that bend the protocol", () => {
  const piece = (fields, name, text) => ({
    choices: [
      { index: 0, delta: { tool_calls: [{ ...fields, function: { name, arguments: text } }] } },
    ],
  });
  const [porto, ghent] = ['{"place":"Porto"}', '{"place":"Ghent"}'];
  const halves = (fields, text) => [
    piece(fields, "geocode", text.slice(0, 5)),
    piece(fields, "geocode", text.slice(5)),
  ];

  test.each([
    ["no ids", [piece({ index: 0 }, "geocode", porto), piece({ index: 1 }, "geocode", ghent)]],
    [
      "one id twice",
      [
        piece({ index: 0, id: "a" }, "geocode", porto),
        piece({ index: 1, id: "a" }, "geocode", ghent),
      ],
    ],
    [
      "one index twice",
      [
        piece({ index: 0, id: "a" }, "geocode", porto),
        piece({ index: 0, id: "b" }, "geocode", ghent),
      ],
    ],
    ["neither id nor index", [piece({}, "geocode", porto), piece({}, "geocode", ghent)]],
    [
      "the name in every piece",
      [...halves({ index: 0, id: "a" }, porto), ...halves({ index: 1, id: "b" }, ghent)],
    ],
    [
      "arguments as an object",
      [
        piece({ index: 0 }, "geocode", JSON.parse(porto)),
        piece({ index: 1 }, "geocode", JSON.parse(ghent)),
      ],
    ],
    [
      "arguments encoded twice",
      [
        piece({ index: 0 }, "geocode", JSON.stringify(porto)),
        piece({ index: 1 }, "geocode", ghent),
      ],
    ],
  ])("%s", async (_, chunks) => {
    const reply = await replyTo({ chunks });
    expect(places(reply)).toEqual(["Porto", "Ghent"]);
    expect(new Set(reply.calls.map(({ id }) => id)).size).toBe(2);
  });

  test("broken JSON is marked, never guessed at", async () => {
    const { message } = await replyTo({ calls: [{ name: "geocode", arguments: '{"place":"Por' }] });
    const [{ id, args }] = message.tool_calls;
    expect(args).toEqual({});
    expect(message.invalid_tool_calls).toMatchObject([{ id, args: '{"place":"Por' }]);
  });
});

describe("a schema from outside", () => {
  const [number, string] = [{ type: "number" }, { type: "string" }];
  const object = (properties, more = {}) => ({ type: "object", properties, ...more });
  async function sentAs(parameters) {
    await replyTo("Yes.", { tools: [{ name: "outside", description: "", parameters }] });
    expect(fake.faults).toEqual([]);
    return fake.requests[0].tools[0].function.parameters;
  }

  test.each([
    ["with no type", {}, object({})],
    [
      "with tuples",
      object({
        a: { type: "array", prefixItems: [number, number], items: false },
        b: { type: "array", items: [number, string] },
      }),
      object({
        a: { type: "array", items: number, minItems: 2, maxItems: 2 },
        b: { type: "array", items: { anyOf: [number, string] }, minItems: 2, maxItems: 2 },
      }),
    ],
    [
      "with references",
      object(
        { a: { $ref: "#/$defs/n", description: "A." }, b: { $ref: "other.json#/n" } },
        { $defs: { n: number } },
      ),
      object({ a: { type: "number", description: "A." }, b: {} }),
    ],
    [
      "that refers to itself",
      object({ child: { $ref: "#" } }),
      object({ child: { type: "object" } }),
    ],
    [
      "with a union at its root",
      {
        oneOf: [
          object({ kind: { const: "point" }, x: number }, { required: ["kind", "x"] }),
          object({ kind: { const: "name" }, name: string }, { required: ["kind", "name"] }),
        ],
      },
      object(
        { kind: { anyOf: [{ enum: ["point"] }, { enum: ["name"] }] }, x: number, name: string },
        { required: ["kind"] },
      ),
    ],
    [
      "with an intersection",
      {
        allOf: [
          object({ x: number }, { required: ["x"] }),
          object({ y: number }, { required: ["y", "z"] }),
        ],
      },
      object({ x: number, y: number }, { required: ["x", "y"] }),
    ],
    [
      "with properties named like keywords",
      object({ items: string, const: number }),
      object({ items: string, const: number }),
    ],
  ])("%s is rewritten", async (_, given, expected) => {
    expect(await sentAs(given)).toEqual(expected);
  });

  test("whose references multiply stays small", async () => {
    const level = (depth) =>
      object(
        Object.fromEntries(
          [..."abcdefghij"].map((name) => [name, { $ref: `#/$defs/${depth + 1}` }]),
        ),
      );
    const $defs = Object.fromEntries(
      Array.from({ length: 30 }, (_, depth) => [depth, level(depth)]),
    );
    expect(JSON.stringify(await sentAs({ $ref: "#/$defs/0", $defs })).length).toBeLessThan(50_000);
  });
});
