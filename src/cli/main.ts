#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { VERSION } from "../base/package.ts";
import { Problem } from "../base/problem.ts";
import { backupCommand, restoreCommand } from "./backup.ts";
import { geouiCommand } from "./geoui.ts";
import { serveCommand } from "./serve.ts";

const FAILED = 1;
const WRONG_USAGE = 2;

const program = new Command("plumbline")
  .description("Ask about any place, or your own data, and get an answer that can be traced.")
  .version(VERSION)
  .exitOverride();

for (const command of [serveCommand(), geouiCommand(), backupCommand(), restoreCommand()])
  program.addCommand(command.exitOverride());

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode && WRONG_USAGE);
  console.error(error instanceof Problem ? error.message : error);
  process.exit(FAILED);
}
