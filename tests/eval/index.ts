// Run: npm run eval -- provider:model. See docs/evaluation.md.
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { Option, program } from "commander";
import { markdownTable } from "../support/markdown.ts";
import { REFERENCE, runScenarios } from "./run.ts";
import { loadScenarios } from "./scenarios.ts";
import { scoreTrace } from "./score.ts";
import { describeScore, summarise } from "./summary.ts";

const SCENARIOS = await loadScenarios();
const traceFile = (folder, { id }) => join(folder, `${id}.json`);

async function scoreFolder(folder) {
  const scores = [];
  for (const scenario of SCENARIOS.filter((each) => existsSync(traceFile(folder, each))))
    scores.push(
      scoreTrace(scenario, JSON.parse(await readFile(traceFile(folder, scenario), "utf8"))),
    );
  if (scores.length === 0) throw new Error(`${folder} holds no traces. Give the folder of a run.`);
  return { label: basename(folder), scores };
}

async function run(model, { only, set, out, ...options }) {
  if (options.app && !options.cdp) throw new Error("--app needs --cdp, the address of a Chromium.");
  const chosen = SCENARIOS.filter(
    ({ id, kind, heldOut }) =>
      (!only || only.some((part) => id.includes(part))) &&
      (!set || heldOut === (set === "held-out")) &&
      (!options.app || kind === "geoui"),
  );
  if (chosen.length === 0)
    throw new Error("No scenario fits. See tests/eval/scenarios for their names.");
  const folder =
    out ??
    join(".eval", `${model} ${new Date().toISOString().slice(0, 19)}`.replace(/[^\w.]+/g, "-"));
  const waiting = chosen.filter((scenario) => !existsSync(traceFile(folder, scenario)));

  for await (const trace of runScenarios(waiting, { model, ...options })) {
    const scenario = waiting.find(({ id }) => id === trace.scenario);
    await mkdir(dirname(traceFile(folder, scenario)), { recursive: true });
    await writeFile(traceFile(folder, scenario), JSON.stringify(trace));
    console.log(describeScore(scoreTrace(scenario, trace)));
  }
  console.log(
    `\n${markdownTable(summarise([await scoreFolder(folder)]))}\n\nThe traces are in ${folder}`,
  );
}

async function score(folders, { each }) {
  const runs = await Promise.all(folders.map(scoreFolder));
  for (const { label, scores } of each ? runs : [])
    console.log(`${label}\n${scores.map(describeScore).join("\n")}\n`);
  console.log(markdownTable(summarise(runs)));
}

program.name("npm run eval --");
program
  .command("run", { isDefault: true })
  .description("Hold the scenarios' conversations with a model, and save their traces")
  .argument("<model>", `provider:model, or "${REFERENCE}" for each scenario's own solution`)
  .option("--only <parts...>", "scenarios whose names hold one of these")
  .addOption(new Option("--set <set>", "one part of the scenarios").choices(["tuning", "held-out"]))
  .option("--out <folder>", "where traces go; scenarios that are already there are not run again")
  .option("--user <model>", "a model that words the follow-ups")
  .option("--judge <model>", "a model that grades completeness and relevancy")
  .option("--app <url>", "run the GeoUI scenarios against this page")
  .option("--cdp <url>", "the Chromium that shows that page")
  .action(run);
program
  .command("score")
  .description("Score saved traces with no model, and lay the runs side by side")
  .argument("<folders...>")
  .option("--each", "list every scenario, with what it missed")
  .action(score);

await program.parseAsync().catch((error) => program.error(error.message));
