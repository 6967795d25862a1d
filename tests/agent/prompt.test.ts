import { afterAll, beforeAll, expect, it } from "vitest";
import { useApp } from "../support/app.ts";
import { promptSize, startAbsentServices } from "../support/prompt.ts";
import { calling, useScriptedModel } from "../support/scripted-app.ts";

let services;
beforeAll(async () => {
  services = await startAbsentServices();
});
afterAll(() => services.close());
const model = useScriptedModel();
const app = useApp(() => ({ ...services.env, ...model.env }));

it("sends under 20,000 characters on a first turn, with the tools of an online install", async () => {
  model.script("Hello.");
  await app.thread().ask("Which cafes are near the Ferry Building?");
  const [request] = model.requests;
  expect(request.tools.map((tool) => tool.function.name)).toEqual(
    expect.arrayContaining(["get_place", "query", "fetch_naip_image"]),
  );
  expect(promptSize(request).total).toBeLessThan(20_000);
});

it("changes nothing before a request's last message, within a turn or between turns", async () => {
  const thread = app.thread();
  const query = (sql) => calling("query", { sql });
  model.script(query("SELECT 'a' AS x"), query("SELECT 'b' AS x"), "Done.", "Yes.", "Hello.");
  await thread.ask("Run two queries.");
  await thread.ask("Did they work?");
  await app.thread().ask("Another thread.");

  const [first, ...later] = model.requests;
  expect(later).toHaveLength(4);
  for (const { tools, messages } of later) {
    expect(JSON.stringify([tools, messages[0]])).toBe(
      JSON.stringify([first.tools, first.messages[0]]),
    );
  }
  for (const [at, { messages }] of later.slice(0, 3).entries()) {
    const prefix = model.requests[at].messages.slice(0, -1);
    expect(messages.slice(0, prefix.length)).toEqual(prefix);
  }
});
