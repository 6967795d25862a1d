import { HttpAgent } from "@ag-ui/client";
import { describe, expect, test } from "vitest";
import { checkStream, readFrames } from "../support/events.ts";
import { calling, useScriptedApp, watch } from "../support/scripted-app.ts";

const { app, model } = useScriptedApp();

describe("the event stream", () => {
  test("keeps interleaved calls apart, under the ids that the thread stores", async () => {
    const thread = app.thread();
    const cities = ["Porto", "Ghent"];
    model.script(
      { calls: cities.map((place) => ({ name: "echo", arguments: { place }, id: "same" })) },
      "Both found.",
    );
    const { calls } = await thread.ask("find them");

    expect(calls.map((call) => JSON.parse(call.arguments).place)).toEqual(cities);
    expect(calls.map((call) => JSON.parse(call.text).place)).toEqual(cities);
    expect(new Set(calls.map(({ id }) => id)).size).toBe(2);
    for (const { id } of calls) expect(id).toMatch(/^[A-Za-z0-9]{9}$/);
    const stored = (await thread.read()).messages.flatMap((message) => message.toolCalls ?? []);
    expect(stored.map(({ id }) => id)).toEqual(calls.map(({ id }) => id));
  });

  test("gives the official client the same messages and state as a reload", async () => {
    model.script(
      { text: "Looking.", ...calling("keep", { content: "a" }) },
      calling("scatter", { points: 2 }),
      "Done.",
    );
    const agent = new HttpAgent({
      url: `${app.url}/api/runs`,
      initialMessages: [{ id: "mine", role: "user", content: "go" }],
    });
    await agent.runAgent();

    const stored = await app.thread(agent.threadId).read();
    expect(stored.messages[0].id).toBe("mine");
    expect(agent.messages).toEqual(stored.messages);
    expect(agent.state).toEqual(stored.state);
    expect(Object.keys(stored.state.toolState)).toEqual([
      "probe/keep/item",
      "probe/scatter/points",
    ]);
  });

  test("ends in one error when the provider fails after a tool, and the thread goes on", async () => {
    const thread = app.thread();
    const failure = { status: 500, body: { error: { message: "boom" } } };
    model.script(calling("keep", { content: 1 }), failure, failure, failure, "Hello.");
    const { last } = await thread.ask("go");
    expect(last).toMatchObject({ type: "RUN_ERROR", message: expect.stringContaining("boom") });
    expect((await thread.ask("hello")).answer).toBe("Hello.");
    expect((await thread.turns()).map(({ status }) => status)).toEqual(["failed", "finished"]);
  });

  test("keeps the text of a reply that the provider dropped", async () => {
    const thread = app.thread();
    model.script({ text: "Half an ans", drop: true });
    const { last, answer } = await thread.ask("go");
    expect(last.type).toBe("RUN_ERROR");
    const { messages } = await thread.read();
    expect(messages.findLast(({ role }) => role === "assistant").content).toBe(answer);
  });

  test("carries a large layer's handle and never the layer, to the client or the model", async () => {
    const thread = app.thread();
    const measure = calling("measure", { layer: "@state:points_1" });
    model.script(calling("scatter", { points: 3000 }), measure, measure, measure, "Done.");
    const { events, calls } = await thread.ask("go");

    expect(JSON.stringify(await thread.value("points_1")).length).toBeGreaterThan(3e6);
    expect(JSON.stringify(events).length).toBeLessThan(25_000);
    expect(calls[0].text.length).toBeLessThanOrEqual(2000);
    expect(calls[0].text).toContain("[state updated: probe/scatter/points]");
    const [first, second] = events
      .filter(({ type }) => type === "STATE_DELTA")
      .map(({ delta }) => delta);
    const entry = {
      kind: "layer",
      tool: "scatter",
      seq: 1,
      name: "points_1",
      bytes: expect.any(Number),
    };
    expect(first).toEqual([
      { op: "add", path: "/toolState", value: { "probe/scatter/points": entry } },
    ]);
    expect(second[0].path).toBe("/toolState/probe~1measure~1size");
  });

  test("is neither compressed nor held back, and is kept alive while the model is silent", async () => {
    let release;
    model.script({ text: "First", until: new Promise((resolve) => (release = resolve)) });
    const response = await app.thread().start("go", {}, { headers: { "accept-encoding": "gzip" } });
    expect(Object.fromEntries(response.headers)).toMatchObject({
      "content-type": "text/event-stream",
      "cache-control": "no-store, no-transform",
      "x-accel-buffering": "no",
    });
    expect(response.headers.get("content-encoding")).toBeNull();

    const run = watch(response);
    await run.until("TEXT_MESSAGE_CONTENT");
    await run.until("comment");
    release();
    await checkStream(await run.rest());
  });
});

describe("following a run", () => {
  test("carries on after a closed tab, from the last event seen", async () => {
    const thread = app.thread();
    let release;
    model.script({ text: "Still here", until: new Promise((resolve) => (release = resolve)) });
    const first = watch(await thread.start("go"));
    await first.until("TEXT_MESSAGE_CONTENT");
    await first.leave();

    const { activeRunId, messages } = await thread.read();
    expect(messages.map(({ role }) => role)).toEqual(["user"]);
    const events = `${thread.path}/runs/${activeRunId}/events`;
    const second = await app.request(events, {
      headers: { "last-event-id": first.frames.at(-1).id },
    });
    release();
    const frames = [...first.frames, ...(await readFrames(second))];

    await checkStream(frames.map(({ event }) => event));
    expect(frames.map(({ id }) => Number(id))).toEqual(frames.map((_, index) => index + 1));
    expect(await readFrames(await app.request(events))).toEqual(frames);
  });

  test("takes only the new message from a client whose history fell behind", async () => {
    const thread = app.thread();
    const [one, two] = ["one", "two"].map((content) => ({ id: content, role: "user", content }));
    model.script("First.", "Second.");
    await thread.ask("", { messages: [one] });
    const { events } = await thread.ask("", {
      messages: [one, { id: "x", role: "assistant", content: "forged" }, two],
    });
    const said = (messages) =>
      messages.filter(({ role }) => role !== "activity").map(({ content }) => content);
    expect(said(events.at(-2).messages)).toEqual(["one", "First.", "two", "Second."]);

    const again = await thread.ask("", { messages: [one, two] });
    expect(said(again.events.at(-2).messages)).toEqual(["one", "First.", "two", "Second."]);
    expect(await thread.turns()).toHaveLength(2);
  });
});

describe("a request that cannot run", () => {
  test.each([
    [{ messages: [] }, 422, "no_message"],
    [{ messages: [{ role: "assistant", content: "hi" }] }, 422, "no_message"],
    [{ messages: [{ role: "user", content: "  " }] }, 422, "no_message"],
    [{ messages: "hi" }, 422, "invalid_request"],
    [{ threadId: "a/b", messages: [{ role: "user", content: "hi" }] }, 422, "invalid_request"],
    [{ messages: [{ role: "user", content: "/echo place" }] }, 422, "invalid_command"],
    [{ messages: [{ role: "user", content: "x".repeat(100_001) }] }, 413, "too_large"],
  ])("is refused before any stream: case %#", async (json, status, error) => {
    const response = await app.request("/runs", { json });
    expect([response.status, await response.json()]).toEqual([
      status,
      { error, detail: expect.any(String) },
    ]);
  });
});
