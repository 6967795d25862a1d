import { HttpAgent } from "@ag-ui/client";
import { describe, expect, test } from "vitest";
import { calling, useScriptedApp } from "../support/scripted-app.ts";

const { app, model } = useScriptedApp({ MAX_STEPS: "4" });
const step = (...calls) => ({
  calls: calls.map(([name, parameters]) => ({ name, arguments: parameters })),
});
const offered = (request) => request.tools.map((tool) => tool.function.name);

describe("calls in one step", () => {
  test.each(["@state:points", "@state:points_2", "@state:probe/scatter/points"])(
    "wait for the output that they name as %s, even when listed first",
    async (layer) => {
      const thread = app.thread();
      await thread.call("scatter", { points: 1 });
      model.script(step(["measure", { layer }], ["scatter", { points: 7 }]), "Done.");
      await thread.ask("go");
      expect(await thread.value("size_1")).toBe(7);
    },
  );

  test("are named in the order given, whichever ends first, and pair with the nearest before", async () => {
    const thread = app.thread();
    const read = ["echo", { place: "@state:item" }];
    model.script(
      step(
        ["keep", { content: "slow", pause_ms: 150 }],
        read,
        ["keep", { content: "quick" }],
        read,
      ),
      "Done.",
    );
    const { calls } = await thread.ask("go");
    expect([await thread.value("item_1"), await thread.value("item_2")]).toEqual(["slow", "quick"]);
    expect([calls[1], calls[3]].map(({ text }) => JSON.parse(text).place)).toEqual([
      "slow",
      "quick",
    ]);
  });

  test("do not fall back on an earlier turn's value when the call that they name fails", async () => {
    const thread = app.thread();
    await thread.call("keep", { content: "the previous place" });
    model.script(
      step(["keep", { content: "refuse" }], ["echo", { place: "@state:item" }]),
      "Sorry.",
    );
    const { calls } = await thread.ask("go");
    expect(calls.map(({ error }) => error)).toEqual(["not_found", "skipped"]);
  });

  test("fail one by one, as results that the model can act on", async () => {
    model.script(
      step(["ecko", {}], ["hang", {}], ["echo", '{"place": "Lyo'], ["echo", { place: "Lyon" }]),
      "Done.",
    );
    const { calls, answer } = await app.thread().ask("go");
    expect(calls.map(({ error }) => error)).toEqual([
      "unknown_tool",
      "timeout",
      "invalid_arguments",
      undefined,
    ]);
    expect(calls[0].detail).toContain("echo");
    expect(answer).toBe("Done.");
  });
});

describe("asking the user", () => {
  const options = ["Springfield, Illinois", "Springfield, Missouri"];
  const asking = calling("ask_user", { question: "Which Springfield?", options });

  test("survives a restart, and a resume continues once without repeating anything", async () => {
    model.script(calling("keep", { content: 1 }), asking, "Illinois it is.");
    const agent = new HttpAgent({
      url: `${app.url}/runs`,
      initialMessages: [{ id: "q", role: "user", content: "pharmacies" }],
    });
    await agent.runAgent();
    await app.restart();
    const thread = app.thread(agent.threadId);
    const { interrupts } = await thread.read();
    expect(interrupts).toMatchObject([{ message: "Which Springfield?", metadata: { options } }]);

    const resume = [{ interruptId: interrupts[0].id, status: "resolved", payload: options[0] }];
    await agent.runAgent({ resume });
    expect(model.requests.at(-1).messages.at(-1).content).toMatch(/\nSpringfield, Illinois$/);
    expect((await thread.read()).interrupts).toEqual([]);
    expect(await thread.values()).toHaveLength(1);
    expect((await thread.start("", { messages: [], resume })).status).toBe(409);
  });

  test("takes a typed reply as the answer", async () => {
    const thread = app.thread();
    model.script(asking, "Missouri it is.");
    expect((await thread.ask("pharmacies")).last.outcome.type).toBe("interrupt");
    expect((await thread.ask("the second one")).answer).toBe("Missouri it is.");
    expect(JSON.stringify(model.requests.at(-1).messages)).toContain("Which Springfield?");
    expect((await thread.turns()).map(({ status }) => status)).toEqual(["asked", "finished"]);
  });
});

describe("the agent", () => {
  test("ends a loop in plain words, keeps its results and takes the next turn", async () => {
    const thread = app.thread();
    model.script(...Array(4).fill(calling("keep", { content: "Atlantis" })), "Hello.");
    const { answer, last } = await thread.ask("find Atlantis");
    expect([last.type, answer]).toEqual([
      "RUN_FINISHED",
      expect.stringContaining("stopped after 4 steps"),
    ]);
    expect(await thread.values()).toHaveLength(4);
    expect((await thread.ask("hello")).answer).toBe("Hello.");
  });

  test("asks once more for an empty answer, then says that there was none", async () => {
    model.script("", "Here.", "", "");
    expect((await app.thread().ask("go")).answer).toBe("Here.");
    expect((await app.thread().ask("go")).last.code).toBe("empty_response");
  });

  test("offers an on-demand tool once it is looked up, and says what is withheld", async () => {
    model.script(calling("load_tools", { query: "crash" }), "Done.");
    const { activities } = await app.thread().ask("go");
    expect(offered(model.requests[0])).not.toContain("crash");
    expect(offered(model.requests[1])).toContain("crash");
    expect(offered(model.requests[1])).not.toContain("fetch_naip_image");
    expect(activities("tools.withheld")[0].tools).toContainEqual({
      tool: "fetch_naip_image",
      reason: expect.stringContaining("NAIP_STAC_URL"),
    });
  });

  test("loads nothing for the name of a tool that is already offered", async () => {
    model.script(calling("load_tools", { query: "ask_user" }), "Done.");
    const { calls } = await app.thread().ask("go");
    expect(calls[0].text).toContain("ask_user is already available");
    expect(offered(model.requests[1])).toEqual(offered(model.requests[0]));
  });

  test("offers no tool that cannot work, and says why only when the model asks for it", async () => {
    model.script(calling("load_tools", { query: "fetch_naip_image" }), "Done.");
    const { calls } = await app.thread().ask("go");
    expect(JSON.stringify(model.requests[0])).not.toMatch(/NAIP_STAC_URL|fetch_naip_image/);
    expect(calls[0].text).toMatch(/fetch_naip_image is not available: .*NAIP_STAC_URL/);
    expect(offered(model.requests[1])).not.toContain("fetch_naip_image");
  });

  test("refuses a message that cannot fit, rather than let it be cut", async () => {
    const { last } = await app.thread().ask("word ".repeat(15_000));
    expect(last).toMatchObject({
      code: "context_overflow",
      message: expect.stringContaining("as a file"),
    });
  });

  test("never stores a key that came with the run", async () => {
    const thread = app.thread();
    model.script("Hello.");
    const choice = {
      model: "openai:mine",
      apiKey: "sk-kept-in-the-tab",
      baseUrl: model.env.PROVIDER_BASE_URL,
    };
    await thread.ask("hi", { forwardedProps: { model: choice } });
    expect(model.requests[0].model).toBe("mine");
    const rows = await app.services.database.query(
      "SELECT t::text FROM events t UNION ALL SELECT t::text FROM runs t UNION ALL SELECT t::text FROM threads t UNION ALL SELECT t::text FROM checkpoints t UNION ALL SELECT convert_from(blob, 'UTF8') FROM checkpoint_blobs",
    );
    expect(JSON.stringify(rows)).not.toContain("sk-kept");
  });
});
