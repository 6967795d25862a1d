import { copyFile, mkdtemp, readFile, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { newId } from "../base/ids.ts";
import { parseJson } from "../base/json.ts";
import { describeIssues, Problem } from "../base/problem.ts";
import { withScratch } from "../base/scratch.ts";
import { cut } from "../base/text.ts";
import { loadConfig, readEnvironment } from "../config/index.ts";
import type { LocalFile } from "../formats/reading/read.ts";
import type { RecipeServices } from "../replay/work.ts";
import { type Mapping, mappingSchema, type ReplayReport } from "../wire/replays.ts";
import { describeReplay } from "./replay-report.ts";
import { print, printJson } from "./terminal.ts";

const DIFFERED = 1;

interface Options {
  input?: Map<string, LocalFile>;
  mapping?: string;
  allow?: string[];
  newer?: boolean;
  out?: string;
  json?: boolean;
}

export function replayCommand(): Command {
  return new Command("replay")
    .description("Run a recipe with no model, and say what changed")
    .argument(
      "<recipe>",
      "a recipe, a downloaded zip file, or the folder that it was unpacked into",
    )
    .option(
      "--input <name=file>",
      "read this file in place of an upload, or of a library's table",
      addInput,
    )
    .option("--mapping <json>", "a saved mapping: what a new file calls the earlier columns")
    .option("--newer", "read today's outside data, not the rows saved in a download")
    .option("--allow <tool...>", "tools that may reach outside: load_url, and those of MCP servers")
    .option("--out <zip>", "write the new results, as a download")
    .option("--json", "machine-readable output")
    .action(async (path: string, options: Options) => {
      for (const { path: file } of options.input?.values() ?? []) {
        const found = await stat(file).catch(() => undefined);
        if (!found?.isFile()) throw new Problem("not_found", `There is no file ${file}.`);
      }
      const mapping = options.mapping ? await readMapping(options.mapping) : {};
      const report = await withOwnApp((services) =>
        replayFile(services, resolve(path), mapping, options),
      );
      if (options.json) printJson(report);
      else print(describeReplay(report, mapping));
      if (!report.same) process.exitCode = DIFFERED;
    });
}

function addInput(text: string, earlier = new Map<string, LocalFile>()): Map<string, LocalFile> {
  const [, name, file] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!name || !file) throw new InvalidArgumentError("Write it as stores=new-stores.csv.");
  return earlier.set(name, { path: resolve(file), name: basename(file) });
}

async function readMapping(path: string): Promise<Mapping> {
  const bytes = await readFile(path).catch(() => undefined);
  if (!bytes) throw new Problem("not_found", `There is no file ${path}.`);
  const given = parseJson(new TextDecoder().decode(bytes));
  const { data, error } = mappingSchema.safeParse(given);
  if (data) return data;
  const fault = given === undefined ? "It is not JSON" : describeIssues(error);
  const detail = `${path} is no mapping. ${fault}. Write it as {"stores": {"columns": {"earlier name": "new name"}}}.`;
  throw new Problem("invalid_mapping", detail);
}

/** Shares only the data folder's cache, so that it can run beside a server and leaves no thread behind. */
async function withOwnApp<Result>(
  work: (services: RecipeServices) => Promise<Result>,
): Promise<Result> {
  const config = loadConfig({ LOG_LEVEL: "warn", ...readEnvironment() });
  await (await import("../duckdb/extensions.ts")).installSpatial(config);
  const { createApp } = await import("../app.ts");
  const DATA_DIR = await mkdtemp(join(tmpdir(), "plumbline-replay-"));
  try {
    const app = await createApp({ ...config, DATA_DIR });
    return await work(app.services).finally(() => app.close());
  } finally {
    await rm(DATA_DIR, { recursive: true, force: true });
  }
}

async function replayFile(
  services: RecipeServices,
  path: string,
  mapping: Mapping,
  options: Options,
): Promise<ReplayReport> {
  const { config, engine, threads } = services;
  const [{ openRecipe }, { replayInto }, { readWork }, { LOCAL_USER }] = await Promise.all([
    import("../replay/open.ts"),
    import("../replay/index.ts"),
    import("../replay/work.ts"),
    import("../state/threads.ts"),
  ]);
  const stop = new AbortController();
  process.once("SIGINT", () => stop.abort(new Problem("interrupted", "The replay was stopped.")));
  return withScratch(config.cacheDir, async (scratch) => {
    const job = { engine, scratch, signal: stop.signal };
    const opened = await openRecipe(path, { ...job, config, reading: {} });
    const spare = await threads.openOrCreate(LOCAL_USER, newId(), { hidden: true });
    try {
      const thread = await threads.update(spare, { title: cut(opened.recipe.title, 80) });
      const { newer, input: swaps, allow: allowed } = options;
      const asked = { newer, swaps, mapping, allowed, secrets: config.environment };
      const report = await replayInto(services, thread, opened, asked, job);
      if (options.out && report.questions.length === 0) {
        // Opened again, since it has gained turns.
        const told = await threads.open(LOCAL_USER, thread.name);
        const { writeBundle } = await import("../report/bundle.ts");
        await copyFile(
          await writeBundle(services, await readWork(services, told), job),
          options.out,
        );
      }
      return report;
    } finally {
      await threads.delete(spare);
    }
  });
}
