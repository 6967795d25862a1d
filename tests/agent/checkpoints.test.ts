import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../src/base/package.ts";
import { backUp, restore } from "../../src/postgres/backup.ts";
import { startApp } from "../support/app.ts";
import { calling, useScriptedApp, watch } from "../support/scripted-app.ts";

const settings = { CONFIG_FILE: packagePath("tests/agent/toolsets.json") };
const { app, model } = useScriptedApp(settings);

const step = (...steps) => ({ calls: steps.flatMap(({ calls }) => calls) });
const LOST = { status: 401, body: { error: { message: "The key was revoked." } } };
const sent = () => model.requests.at(-1).messages.slice(1);
const timesSent = (text) => JSON.stringify(sent()).split(text).length - 1;
const withId = (content) => ({ messages: [{ id: "the-question", role: "user", content }] });
const namesIn = async (thread) => (await thread.values()).map(({ name }) => name);
const checkpointed = async (database = app.services.database) =>
  (
    await database.query(
      `SELECT (SELECT count(*) FROM checkpoints) AS checkpoints,
         (SELECT coalesce(sum(length(blob)), 0) FROM checkpoint_blobs) AS bytes`,
    )
  )[0];

describe("a turn that is sent again", () => {
  test("after it lost its provider goes on from its last step, as the same turn", async () => {
    const thread = app.thread();
    model.script(calling("keep", { content: 1 }), LOST, calling("keep", { content: 2 }), "Done.");
    expect((await thread.ask("", withId("Keep two things"))).last.type).toBe("RUN_ERROR");
    await app.restart();

    const { calls, answer } = await thread.ask("", withId("Keep two things"));
    expect([calls.length, answer, timesSent("Keep two things")]).toEqual([1, "Done.", 1]);
    expect(sent().map(({ role }) => role)).toEqual([
      "user",
      "assistant",
      "tool",
      "assistant",
      "tool",
    ]);
    expect(await thread.values()).toMatchObject([{ turn: 1 }, { turn: 1 }]);
    // One model call before the failure, and two after it.
    const usage = Array(3).fill({ inputTokens: 100, outputTokens: 20 });
    expect(await thread.turns()).toMatchObject([{ status: "finished", usage }]);
    const roles = (await thread.read()).messages.map(({ role }) => role);
    expect(roles.filter((role) => role === "user" || role === "tool")).toEqual([
      "user",
      "tool",
      "tool",
    ]);
  });

  test("after it was stopped within a step makes only the calls that had not finished", async () => {
    const thread = app.thread();
    const slow = calling("keep", { content: "slow", pause_ms: 1000 });
    const after = calling("echo", { place: "@state:item" });
    model.script(step(calling("scatter", { points: 3 }), slow, after), "Done.");
    const run = watch(await thread.start("", { ...withId("go"), runId: "first" }));
    await run.until("TOOL_CALL_RESULT");
    await app.json(`${thread.path}/runs/first/cancel`, { method: "POST" });
    await run.rest();
    // As a user does while deciding to try again.
    const { revision, intent } = await thread.map();
    const viewport = { bbox: [1, 2, 3, 4], crs: "EPSG:4326" };
    const json = { revision, intent: { ...intent, viewport } };
    await app.json(`${thread.path}/map`, { method: "PUT", json });
    await thread.upload("late.csv", "a\n1\n");

    const { calls } = await thread.ask("", withId("go"));
    expect(calls.map(({ name }) => name)).toEqual(["keep", "echo"]);
    expect(JSON.parse(calls[1].text).place).toBe("slow");
    expect(await namesIn(thread)).toEqual(["points_1", "late", "item_1"]);
    expect([timesSent("Scattered."), timesSent("interrupted")]).toEqual([1, 0]);
    expect((await app.json(`${thread.path}/map?turn=1`)).intent.viewport).toEqual(viewport);
  });

  test("of commands skips those that were done", async () => {
    const thread = app.thread();
    const commands = withId("/keep content=1\n/keep content=2 pause_ms=1000");
    const run = watch(await thread.start("", { ...commands, runId: "first" }));
    await run.until("TOOL_CALL_RESULT");
    await app.json(`${thread.path}/runs/first/cancel`, { method: "POST" });
    await run.rest();
    expect((await thread.ask("", commands)).calls).toHaveLength(1);
    expect([await thread.value("item_1"), await thread.value("item_2")]).toEqual([1, 2]);
  });

  test("twice at once is taken up once, and a new message leaves it as it was", async () => {
    const thread = app.thread();
    model.script(LOST, { text: "Thinking", hang: true }, "Hello.");
    await thread.ask("", withId("go"));
    const both = await Promise.all(
      ["a", "b"].map((runId) => thread.start("", { ...withId("go"), runId })),
    );
    expect(both.map(({ status }) => status).sort()).toEqual([200, 409]);
    const run = watch(both.find(({ ok }) => ok));
    const { runId } = await run.until("RUN_STARTED");
    await run.until("TEXT_MESSAGE_CONTENT");
    await app.json(`${thread.path}/runs/${runId}/cancel`, { method: "POST" });
    await thread.ask("hello");
    expect((await thread.turns()).map(({ status }) => status)).toEqual(["cancelled", "finished"]);
  });
});

describe("a tool's question", () => {
  const reading = (date) => calling("read_date", { date });
  const useDay = calling("echo", { place: "@state:day" });

  test("is no failure, and its button carries the same step on with no further model call", async () => {
    const thread = app.thread();
    model.script(step(calling("keep", { content: 1 }), reading("03/04"), useDay), "Done.");
    const asked = await thread.ask("Read it");
    expect(asked.last.outcome.interrupts).toMatchObject([
      { message: "Which comes first in 03/04?", metadata: { options: ["The day", "The month"] } },
    ]);
    expect((await thread.read()).messages.filter(({ error }) => error)).toEqual([]);
    await app.restart();

    const { calls, answer } = await thread.ask("the month");
    expect([calls.map(({ name }) => name), answer]).toEqual([["read_date", "echo"], "Done."]);
    expect(JSON.parse(calls[1].text).place).toBe("04");
    expect(await namesIn(thread)).toEqual(["item_1", "day_1"]);
    expect(model.requests).toHaveLength(2);
    expect(sent().map(({ role }) => role)).toEqual(["user", "assistant", "tool", "tool", "tool"]);
    expect(sent()[3].content).toContain('the user chose "The month"');
  });

  test("beside another is asked in turn, and an answer that lost its provider can be sent again", async () => {
    const thread = app.thread();
    model.script(step(reading("01/02"), reading("05/06")), LOST, "Done.");
    await thread.ask("Read both");
    const [{ id, message }] = (await thread.ask("The day")).last.outcome.interrupts;
    expect(message).toContain("05/06");
    const resume = [{ interruptId: id, status: "resolved", payload: "The month" }];
    expect((await thread.ask("", { messages: [], resume })).last.type).toBe("RUN_ERROR");
    expect((await thread.ask("", { messages: [], resume })).answer).toBe("Done.");
    expect([await thread.value("day_1"), await thread.value("day_2")]).toEqual(["01", "06"]);
    expect(await namesIn(thread)).toHaveLength(2);
  });

  test("answered in other words goes to the model, and nothing is run", async () => {
    const thread = app.thread();
    model.script(reading("03/04"), "Very well.");
    await thread.ask("Read it");
    expect((await thread.ask("Never mind")).calls).toEqual([]);
    expect(sent().slice(-2)).toMatchObject([
      { role: "assistant", content: "Which comes first in 03/04?" },
      { role: "user", content: expect.stringMatching(/Never mind$/) },
    ]);
  });

  test("in commands fails with what to send, and its button runs the rest with no model", async () => {
    const thread = app.thread();
    const { calls } = await thread.ask(
      "/keep content=1\n/read_date date=03/04\n/read_date date=05/06",
    );
    expect(calls[1]).toMatchObject({
      error: "ambiguous_date",
      fix_hint: expect.stringContaining('{"order":"dmy"}'),
    });
    await thread.ask("The day");
    await thread.ask("The month");
    expect([await thread.value("day_1"), await thread.value("day_2")]).toEqual(["03", "06"]);
    expect([await namesIn(thread), model.requests]).toEqual([["item_1", "day_1", "day_2"], []]);
  });
});

describe("consent", () => {
  test("is the user's alone to give, and holds for the thread", async () => {
    const thread = app.thread();
    model.script(calling("post", { consent: true }), calling("post"), "Not sent.");
    model.script(calling("post"), calling("post"), "Sent twice.");
    expect((await thread.ask("Send it")).last.outcome.interrupts).toMatchObject([
      { reason: "confirmation", metadata: { options: ["Yes", "No"] } },
    ]);
    await thread.ask("No");
    expect(await namesIn(thread)).toEqual([]);
    await thread.ask("Send it after all");
    expect((await thread.ask("yes")).answer).toBe("Sent twice.");
    expect(await namesIn(thread)).toEqual(["receipt_1", "receipt_2"]);
  });

  test("can be given in a command", async () => {
    expect((await app.thread().attempt("post")).error).toBe("consent_required");
    expect((await app.thread().call("post", { consent: true })).stored).toEqual({
      receipt: "receipt_1",
    });
  });
});

describe("checkpoints", () => {
  const branch = async (thread, turns) =>
    app.thread((await app.json(`${thread.path}/branches`, { json: { turns } })).threadId);

  test("are one to a thread, grow no faster than its turns, and go with it", async () => {
    const before = await checkpointed();
    const thread = app.thread();
    const sizes = [];
    for (let turn = 0; turn < 8; turn++) {
      model.script(calling("echo", { place: "Lyon" }), "Done.");
      await thread.ask("go");
      sizes.push((await checkpointed()).bytes - before.bytes);
    }
    expect(sizes[7]).toBeLessThan(2 * sizes[3]);
    expect((await checkpointed()).checkpoints).toBe(before.checkpoints + 1);
    await app.request(thread.path, { method: "DELETE" });
    expect(await checkpointed()).toEqual(before);
  });

  test("give a branch its own turns only, commands and a waiting question included", async () => {
    const thread = app.thread();
    model.script("First.", calling("read_date", { date: "03/04" }), "Early.", "Late.");
    await thread.ask("Question one");
    await thread.call("echo", { place: "Lyon" });
    await thread.ask("Question three");

    await (await branch(thread, 2)).ask("Another");
    expect(["Question one", "Question three"].map(timesSent)).toEqual([1, 0]);
    const late = await branch(thread, 3);
    expect((await late.ask("The day")).answer).toBe("Late.");
    expect(sent().filter(({ role }) => role === "tool")).toHaveLength(2);
    expect([await namesIn(late), await namesIn(thread)]).toEqual([["day_1"], []]);
  });

  test("come through a backup into the embedded database, and are rebuilt from the log if lost", async () => {
    const thread = app.thread();
    const awkward = { lc: 1, type: "constructor", id: ["nowhere"], text: "Pier\u00007 🚢" };
    model.script(calling("keep", { content: awkward }), calling("read_date", { date: "03/04" }));
    await thread.ask("Read it");
    const file = join(app.env.DATA_DIR, "backup.gz");
    await backUp(app.services.database, file);
    const other = await startApp({ ...model.env, ...settings }, { database: "embedded" });
    onTestFinished(() => other.close());
    await restore(other.services.database, file);

    model.script("Restored.", "Rebuilt.");
    expect((await other.thread(thread.id).ask("The day")).calls).toMatchObject([
      { name: "read_date" },
    ]);
    expect(timesSent("constructor")).toBeGreaterThan(0);
    await app.services.database.query("DELETE FROM checkpoints");
    expect((await thread.ask("The day")).answer).toBe("Rebuilt.");
    expect(sent().at(-2).content).toBe("Which comes first in 03/04?");
  });
});

describe("the model's memory", () => {
  const isSummary = ({ tools }) => !tools;

  test("holds whole turns while they fit, then a summary and the user's own words", async () => {
    const thread = app.thread();
    model.respondWith((request) => (isSummary(request) ? "The notes so far." : "Noted."));
    await thread.ask("By big I mean over 500 beds.");
    await thread.call("scatter", { points: 1 });
    await thread.ask("Go on");
    expect(model.requests.filter(isSummary)).toEqual([]);
    for (let turn = 0; turn < 12; turn++) await thread.call("echo", { place: "word ".repeat(600) });
    await thread.ask("Which are big?");

    expect(JSON.stringify(model.requests.find(isSummary))).toContain("over 500 beds");
    for (const request of model.requests)
      expect(JSON.stringify(request).length).toBeLessThan(16_384 * 3);
    expect(
      ["The notes so far.", "By big I mean over 500 beds.", "points_1"].map(timesSent),
    ).not.toContain(0);
    const calls = model.requests.length;
    await thread.ask("And now?");
    expect([model.requests.length, timesSent("The notes so far.")]).toEqual([calls + 1, 1]);
  });

  test("is summarised when the provider says that it does not fit after all", async () => {
    const thread = app.thread();
    await thread.call("keep", { content: 1 });
    const error = { message: "too long", code: "context_length_exceeded" };
    model.script({ status: 400, body: { error } }, "They kept a thing.", "Fits.");
    expect((await thread.ask("go")).texts).toEqual(["Fits."]);
    expect(sent()).toMatchObject([{ content: expect.stringContaining("They kept a thing.") }]);
  });

  test("loses a rejected draft, and what was said about it", async () => {
    const thread = app.thread();
    model.script("There are 4,321 cafes.", "I do not know.", "Hello.");
    await thread.ask("How many cafes?");
    expect(timesSent("4,321")).toBe(2);
    await thread.ask("hello");
    expect([timesSent("4,321"), timesSent("I do not know.")]).toEqual([0, 1]);
  });

  test("keeps a draft as the answer if the provider is lost before it is mended", async () => {
    model.script("There are 4,321 cafes.", LOST);
    const { answer, last } = await app.thread().ask("How many cafes?");
    expect([answer, last.type]).toEqual(["There are 4,321 cafes.", "RUN_FINISHED"]);
  });
});
