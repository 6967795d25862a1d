import { type Command, InvalidArgumentError } from "commander";
import { type ClientOptions, clientCommand } from "./connect.ts";

const toolCommand = (name: string) =>
  clientCommand(name, "any MCP server, in place of our own tools").option(
    "--json",
    "machine-readable output",
  );

const calls = () => import("./tool-calls.ts");

export function toolsCommand(): Command {
  return toolCommand("tools")
    .description("List the tools, or describe one")
    .argument("[name]", "a tool")
    .action(async (name: string | undefined, options: ClientOptions) =>
      (await calls()).showTools(name, options),
    );
}

export function callCommand(): Command {
  return toolCommand("call")
    .description("Run one tool, with no model")
    .argument("<name>", "the tool")
    .argument("[arguments...]", "name=value, where a value is text or JSON", addArgument, {})
    .addHelpText("after", '\nExample:\n  plumbline call get_place place_name="Porto, Portugal"')
    .action(async (name: string, written: Record<string, string>, options: ClientOptions) =>
      (await calls()).callTool(name, written, options),
    );
}

export function replCommand(): Command {
  return toolCommand("repl")
    .description("Run tools line by line, with no model")
    .action(async (options: ClientOptions) => (await calls()).repl(options));
}

function addArgument(word: string, others: Record<string, string>): Record<string, string> {
  const [, name, value = ""] = word.match(/^([\w.-]+)=(.*)$/s) ?? [];
  if (name) return { ...others, [name]: value };
  throw new InvalidArgumentError("Write it as name=value.");
}
