#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { VERSION } from "../base/package.ts";
import { Problem } from "../base/problem.ts";
import { loadProxies, readEnvironment } from "../config/index.ts";
import { prepareNetwork } from "../outbound/network.ts";
import { askCommand, chatCommand } from "./ask.ts";
import { backupCommand, restoreCommand } from "./backup.ts";
import { cacheCommand } from "./cache.ts";
import { doctorCommand } from "./doctor.ts";
import { geouiCommand } from "./geoui.ts";
import { mcpCommand } from "./mcp.ts";
import { replayCommand } from "./replay.ts";
import { serveCommand } from "./serve.ts";
import { callCommand, replCommand, toolsCommand } from "./tools.ts";
import { toolsetCommand } from "./toolset.ts";

const FAILED = 1;
const WRONG_USAGE = 2;

const program = new Command("plumbline")
  .description("Ask about any place, or your own data, and get an answer that can be traced.")
  .version(VERSION)
  .hook("preAction", () => prepareNetwork(loadProxies(readEnvironment())));

const COMMANDS = [
  serveCommand,
  doctorCommand,
  askCommand,
  chatCommand,
  toolsCommand,
  callCommand,
  replCommand,
  toolsetCommand,
  mcpCommand,
  replayCommand,
  cacheCommand,
  geouiCommand,
  backupCommand,
  restoreCommand,
];

for (const create of COMMANDS) program.addCommand(create());
throwInsteadOfExiting(program);

function throwInsteadOfExiting(command: Command): void {
  command.exitOverride().showHelpAfterError("Add --help to see how it is used.");
  for (const subcommand of command.commands) throwInsteadOfExiting(subcommand);
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode && WRONG_USAGE);
  if (error instanceof Problem && process.argv.includes("--json"))
    console.log(JSON.stringify(error));
  console.error(error instanceof Problem ? error.message : error);
  process.exit(FAILED);
}
