import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../src/base/package.ts";
import { freePort } from "../support/cluster.ts";
import { startLoopback } from "../support/loopback.ts";
import { chromiumPath, lacks } from "../support/needs.ts";
import { runCommand } from "../support/process.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { useFolder } from "../support/sql.ts";
import { around, find, query, replies } from "./reference.ts";
import { REFERENCE, runScenarios } from "./run.ts";
import { loadScenarios } from "./scenarios.ts";
import { scoreTrace } from "./score.ts";

const scenarios = await loadScenarios();

test.skipIf(lacks("spatial"))("every scenario's reference passes every check", async () => {
  const scores = [];
  for await (const trace of runScenarios(scenarios, { model: REFERENCE }))
    scores.push(scoreTrace(scenarios[scores.length], trace));
  expect(scores.length).toBeGreaterThanOrEqual(40);
  for (const { scenario, referenceModelCalls, ...score } of scores) {
    const perfect = { missed: [], silentErrors: [], wasted: 0, modelCalls: referenceModelCalls };
    expect.soft(score, scenario.id).toMatchObject(perfect);
  }
});

test.skipIf(lacks("chromium"))("the GeoUI scenarios can be held with another app", async () => {
  const app = `let state = { layers: [] };
    window.geoui = {
      ready: true,
      describe: () => ({ extensions: [], layers: [] }),
      getState: () => state,
      render: (intent) => ({ ok: true, settled: true, state: (state = intent) }),
    };`;
  const html = { headers: { "content-type": "text/html" } };
  const site = await startLoopback(() => new Response(`<script>${app}</script>`, html));
  const port = await freePort();
  const browser = await chromium.launchPersistentContext("", {
    executablePath: chromiumPath,
    args: [
      `--remote-debugging-port=${port}`,
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
  onTestFinished(() => Promise.all([browser.close(), site.close()]));

  const chosen = scenarios.filter(({ id }) => /geoui\/(compare|next-day)/.test(id));
  const options = { model: REFERENCE, app: site.url, cdp: `http://127.0.0.1:${port}` };
  const passed = [];
  for await (const trace of runScenarios(chosen, options))
    passed.push(scoreTrace(chosen[passed.length], trace).passed);
  // This app cannot compare.
  expect(passed).toEqual([false, true]);
  expect(await browser.pages().at(-1).evaluate("geoui.getState().time.instant")).toBe("2024-03-01");
});

test("a model that does nothing passes no scenario", () => {
  const idle = {
    said: "",
    answer: "Done.",
    claims: [],
    calls: [],
    usage: [],
    values: [],
    seconds: 1,
  };
  const intent = { layers: [], "plumbline:layers": [] };
  const passed = scenarios.filter(
    (scenario) =>
      scoreTrace(scenario, { turns: scenario.turns.map(() => ({ ...idle, intent })) }).passed,
  );
  expect(passed).toEqual([]);
});

describe("the command", async () => {
  const folder = useFolder();
  const model = await startScriptedModel();
  afterAll(() => model.close());
  const command = [
    process.execPath,
    packagePath("node_modules/tsx/dist/cli.mjs"),
    packagePath("tests/eval/index.ts"),
  ];
  const { HOME, TEST_DATABASE_URL, npm_lifecycle_event } = process.env;
  const evaluate = (...args) =>
    runCommand(
      args,
      { ...model.env, HOME, TEST_DATABASE_URL, npm_lifecycle_event },
      { command, cwd: folder },
    );

  test("scores a careless model, with a model as user and judge, and again with none", async () => {
    const tooWide = around(1, "cafes");
    const answer = "There are {{7 | count(*) FROM places_1}} cafes.";
    model.script(
      ...replies([[find("Ferry Building", "San Francisco"), ...tooWide], answer]),
      "Halve that, to 500 m",
      ...replies([tooWide, tooWide, answer]),
      "No chains, please",
      ...replies([query("FROM nowhere"), "The weather is fine."]),
      'Here: {"completeness": 0.5, "relevant": [true, true, false]}',
    );
    const actors = ["--user", "openai:user", "--judge", "openai:judge"];
    const run = await evaluate(
      "openai:agent",
      "--only",
      "01-cafes",
      "--out",
      "careless",
      ...actors,
    );
    expect(run.stdout, run.stderr).toMatch(
      /FAIL +jobs\/01-cafes.*turn 2 gives 5.*SILENT ERROR: turn 2: "7"/s,
    );
    const trace = JSON.parse(await readFile(join(folder, "careless/jobs/01-cafes.json"), "utf8"));
    expect(trace.turns.slice(1).map(({ said }) => said)).toEqual([
      "Halve that, to 500 m",
      "No chains, please",
    ]);

    const asked = model.requests.length;
    const { stdout } = await evaluate("score", "careless");
    expect(model.requests).toHaveLength(asked);
    for (const row of [
      "Passed | 0 of 1",
      "Silent errors | 1",
      "Checkpoints reached | 0.33",
      "Completion (needs a judge) | 0.42",
      "Turns on the question | 0.67",
      // Two repeats and an error.
      "Wasted calls | 3 of 8",
      // Seven calls of 120 tokens.
      "Tokens a turn | 280",
    ])
      expect(stdout).toContain(`| ${row} |`);
  });
});
