import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { packagePath } from "../../../src/base/package.ts";
import { useApp } from "../../support/app.ts";
import { callerOf, handleIn, textOf, useFolders, useMcpClients } from "../../support/mcp.ts";
import { startOutsideServer } from "../../support/outside-server.ts";
import { calling, useScriptedModel } from "../../support/scripted-app.ts";

const river = await startOutsideServer(["basin"]);
afterAll(() => river.close());
const [connect, write, model] = [useMcpClients(), useFolders(), useScriptedModel()];
const app = useApp(async () => {
  const agents = {
    hydro: {
      description: "Knows rivers.",
      skill: "hydro",
      model: "openai:hydro-model",
      toolsets: ["dashboard"],
      mcpServers: { river: { url: river.mcp } },
    },
    terse: { description: "Says little.", prompt: "Answer in one word." },
    retired: { description: "Gone.", disabled: true },
  };
  const folder = await write({
    "plumbline.json": { agents, toolsets: [packagePath("tests/support/probe-toolset.ts")] },
    "hydro/SKILL.md": "---\nname: hydro\n---\nYou are a hydrologist.",
    "hydro/references/units.md": "Flow is in cumecs.",
  });
  return {
    ...model.env,
    CONFIG_FILE: join(folder, "plumbline.json"),
    MCP_EXPOSED_AGENTS: "hydro, retired",
  };
});
const hydro = async () => {
  const call = callerOf(await connect(`${app.url}/agents/hydro/mcp`));
  return (given) => call("call_hydro_agent", given);
};

test("an agent has its own prompt, model, tools and references, and stays with its thread", async () => {
  model.script(
    calling("read_reference", { name: "units" }),
    calling("read_reference", { name: "../SKILL.md" }),
    "Cumecs.",
    "Yes.",
  );
  const thread = app.thread();
  const { calls } = await thread.ask("Which unit?", { forwardedProps: { agent: "hydro" } });
  expect([calls[0].text, calls[1].error]).toEqual(["Flow is in cumecs.", "not_found"]);
  await thread.ask("Sure?");
  const { messages, tools, model: asked } = model.requests.at(-1);
  expect(asked).toBe("hydro-model");
  expect(messages[0].content).toMatch(/^You are a hydrologist\.\n\n# How to work/);
  expect(tools.map((tool) => tool.function.name).sort()).toEqual(
    "ask_user create_card create_data_table create_plotly_chart inspect_state read_reference river__basin".split(
      " ",
    ),
  );
  expect((await app.thread().attempt("river__basin")).error).toBe("unknown_tool");
});

test("as a tool, session_id continues a conversation, and its handles work elsewhere", async () => {
  model.script(calling("river__basin"), "It is the Douro.", "In Portugal.", "Which river?");
  const first = await (await hydro())({ message: "Which basin?" });
  const { content, session_id } = first.structuredContent;
  expect(content).toBe("It is the Douro.");
  expect(textOf(first)).toContain(`session_id: ${session_id}`);
  const measure = callerOf(await connect(`${app.url}/probe/mcp`));
  expect((await measure("measure", { layer: handleIn(first) })).structuredContent.size).toBe(1);

  await (await hydro())({ message: "Where?", session_id });
  const plain = await app.json("/agents/hydro/mcp/tools/call", {
    json: { params: { name: "call_hydro_agent", arguments: { message: "Where?" } } },
  });
  expect(plain.result.raw_result.content).toBe("Which river?");
  expect(
    model.requests.slice(-2).map((body) => JSON.stringify(body).includes("It is the Douro.")),
  ).toEqual([true, false]);
});

test("a question for the user, or a model's failure, comes back as the result", async () => {
  model.script(calling("ask_user", { question: "Which bank?", options: ["Left", "Right"] }), {
    status: 400,
    body: { error: { message: "no" } },
  });
  const ask = await hydro();
  expect((await ask({ message: "Measure the bank." })).structuredContent.content).toBe(
    "Which bank?\n- Left\n- Right",
  );
  expect((await ask({ message: "Again." })).isError).toBe(true);
});

test("cancelling the call stops the agent's model", async () => {
  model.script({ text: "Let me", hang: true });
  const [client, stop] = [await connect(`${app.url}/agents/hydro/mcp`), new AbortController()];
  const asking = client.callTool(
    { name: "call_hydro_agent", arguments: { message: "Think." } },
    undefined,
    { signal: stop.signal },
  );
  await expect.poll(() => model.requests.length).toBe(1);
  stop.abort();
  await expect(asking).rejects.toThrow();
  await expect.poll(() => app.services.runs.liveCount).toBe(0);
});

test("only exposed agents that are not disabled are served", async () => {
  expect((await app.json("/")).agents.map(({ name }) => name)).toEqual(["hydro"]);
  for (const name of ["terse", "retired", "constructor"])
    expect((await app.request(`/agents/${name}/mcp`)).status).toBe(404);
  expect((await app.thread().start("Hi", { forwardedProps: { agent: "retired" } })).status).toBe(
    422,
  );
});

test("a wrong agent stops start-up, and is named", async () => {
  const starting = async (agent, exposed = "") => {
    const folder = await write({
      "plumbline.json": { agents: { odd: { description: "", ...agent } } },
    });
    return app.restart({
      CONFIG_FILE: join(folder, "plumbline.json"),
      MCP_EXPOSED_AGENTS: exposed,
    });
  };
  await expect(starting({ toolsets: ["dashbord"] })).rejects.toThrow(/odd.*dashbord.*dashboard/);
  await expect(starting({ skill: "nowhere" })).rejects.toThrow(/odd.*SKILL\.md/);
  await expect(starting({}, "even")).rejects.toThrow(/MCP_EXPOSED_AGENTS names even/);
  await app.restart();
});
