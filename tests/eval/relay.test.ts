import { HumanMessage } from "@langchain/core/messages";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../src/base/package.ts";
import { ask, GEOCODE, modelsWith, note, resultsFor } from "../models/asking.ts";
import { runCommand } from "../support/process.ts";
import { startRelay } from "./relay/index.ts";

async function setUp() {
  const relay = await startRelay();
  onTestFinished(relay.close);
  const command = [process.execPath, packagePath("tests/eval/relay/play.mjs"), `${relay.port}`];
  return {
    relay,
    play: async (action, input) => (await runCommand([action], {}, { command, input })).stdout,
    async open() {
      const { model, end } = relay.open();
      return { end, model: await modelsWith(relay.env).chat(model) };
    },
  };
}
const count = (text, part) => text.split(part).length - 1;

test("a player answers two conversations at once, and reads nothing twice", async () => {
  const { relay, play, open } = await setUp();
  const [first, second] = [await open(), await open()];
  const question = new HumanMessage("Where is Ghent?");
  const calling = ask(first.model, { messages: [question, note("Old note")] });
  const telling = ask(second.model);

  const opening = await play("wait");
  for (const part of ["Be exact.", GEOCODE.description, "Where is Ghent?", "Where is Porto?"])
    expect(count(opening, part), part).toBe(1);
  expect(await play("reply", "=== c1\nCALL geocode {place}\n=== c7\nHello")).toBe(
    "c1 was not sent: the arguments of geocode are not one JSON object.\nc7 was not sent: you have no request of that name.\n--- Waiting for your reply: c1, c2\n",
  );

  const next = play("reply", '=== c1\nWait.\nCALL geocode {\n"place": "Ghent"}\n=== c2\nNorth.');
  expect((await telling).text).toBe("North.");
  second.end();
  const { message, usage } = await calling;
  expect(message).toMatchObject({ content: "Wait.", tool_calls: [{ args: { place: "Ghent" } }] });
  const ending = ask(first.model, { messages: [question, message, ...resultsFor(message)] });
  expect(await next).toBe(
    "=== c1\n[result of geocode]\nFound Ghent.\n\n--- Waiting for your reply: c1\n",
  );
  expect(await play("again")).toMatch(/Be exact.*Where is Ghent.*CALL geocode.*Found Ghent/s);

  const last = play("reply", "=== c1\nIn Belgium.");
  const { cachedInputTokens, inputTokens } = (await ending).usage;
  expect(inputTokens).toBeGreaterThan(usage.inputTokens);
  expect(cachedInputTokens).toBeGreaterThan(0);
  expect(first.end()).toMatch(/Be exact.*Old note.*CALL geocode.*Found Ghent.*In Belgium/s);
  await relay.close();
  expect(await last).toContain("Every conversation is over.");
});

test("a request too long for a shell's output comes in pages, with nothing lost", async () => {
  const { play, open } = await setUp();
  const { model } = await open();
  const answering = ask(model, { messages: [new HumanMessage("a line of rows\n".repeat(2500))] });
  const pages = [await play("wait"), await play("wait")];
  expect(pages[0]).toContain("There is more");
  expect(pages[1]).toContain("Waiting for your reply: c1");
  expect(Math.max(...pages.map(({ length }) => length))).toBeLessThan(27_000);
  expect(count(pages.join(""), "a line of rows")).toBe(2500);
  void play("reply", "=== c1\nRead.");
  expect((await answering).text).toBe("Read.");
});
