// Run: npm run eval -- provider:model. See docs/evaluation.md.
import { existsSync, readdirSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { InvalidArgumentError, Option, program } from "commander";
import { markdownTable } from "../support/markdown.ts";
import { generateScenarios, MAX_SCENARIOS } from "./generated/index.ts";
import { runScenarios } from "./run.ts";
import { loadScenarios } from "./scenarios.ts";
import { scoreTrace } from "./score.ts";
import { REFERENCE, RELAY } from "./stage.ts";
import { describeScore, summarise, summariseJobs } from "./summary.ts";
import { transcriptOf } from "./transcript.ts";

const SCENARIOS = await loadScenarios();
const traceFile = (folder, { id }, ending = "json") => join(folder, `${id}.${ending}`);
const report = (runs) => [summariseJobs(runs), summarise(runs)].map(markdownTable).join("\n\n");

const wholeUpTo = (most) => (given) => {
  if (/^\d+$/.test(given) && given >= 1 && given <= most) return Number(given);
  throw new InvalidArgumentError(`Give a whole number from 1 to ${most}.`);
};

async function scoreFolder(folder) {
  const generated = (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => /^seed-\d+$/.test(name))
    .flatMap((name) => generateScenarios(Number(name.slice(5)), MAX_SCENARIOS));
  const scores = [];
  for (const scenario of [...SCENARIOS, ...generated].filter((each) =>
    existsSync(traceFile(folder, each)),
  ))
    scores.push(
      scoreTrace(scenario, JSON.parse(await readFile(traceFile(folder, scenario), "utf8"))),
    );
  if (scores.length === 0) throw new Error(`${folder} holds no traces. Give the folder of a run.`);
  return { label: basename(folder), scores };
}

async function run(model, { only, set, seed, count, out, ...options }) {
  if (options.app && !options.cdp) throw new Error("--app needs --cdp, the address of a Chromium.");
  const chosen = (seed ? generateScenarios(seed, count) : SCENARIOS).filter(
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

  if (model === RELAY) console.log(`Play with: node tests/eval/relay/play.mjs ${options.port}`);
  for await (const { requests, ...trace } of runScenarios(waiting, { model, ...options })) {
    const scenario = waiting.find(({ id }) => id === trace.scenario);
    const scored = scoreTrace(scenario, trace);
    await mkdir(dirname(traceFile(folder, scenario)), { recursive: true });
    await writeFile(traceFile(folder, scenario), JSON.stringify(trace));
    await writeFile(traceFile(folder, scenario, "md"), transcriptOf(trace, scored));
    if (requests) await writeFile(traceFile(folder, scenario, "requests.txt"), requests);
    console.log(describeScore(scored));
  }
  console.log(`\n${report([await scoreFolder(folder)])}\n\nThe traces are in ${folder}`);
}

async function score(folders, { each }) {
  const runs = await Promise.all(folders.map(scoreFolder));
  for (const { label, scores } of each ? runs : [])
    console.log(`${label}\n${scores.map(describeScore).join("\n")}\n`);
  console.log(report(runs));
}

program.name("npm run eval --");
program
  .command("run", { isDefault: true })
  .description("Hold the scenarios' conversations with a model, and save their traces")
  .argument(
    "<model>",
    `provider:model, "${RELAY}" for a player at a shell, or "${REFERENCE}" for each scenario's own solution`,
  )
  .option("--seed <number>", "generate the scenarios from this", wholeUpTo(1e9))
  .option("--count <number>", "how many to generate", wholeUpTo(MAX_SCENARIOS), 30)
  .option("--parallel <number>", "conversations at once", wholeUpTo(32), 1)
  .option("--port <number>", "the relay's port", wholeUpTo(65_535), 8790)
  .option("--build <folder>", "serve from another built copy of Plumbline")
  .option("--only <parts...>", "scenarios whose names hold one of these")
  .addOption(
    new Option("--set <set>", "one part of the scenarios")
      .choices(["tuning", "held-out"])
      .conflicts("seed"),
  )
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
