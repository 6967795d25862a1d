import type { Command } from "commander";
import { clientCommand, withServer } from "./connect.ts";
import type { AskOptions } from "./conversation.ts";

const conversation = () => import("./conversation.ts");

function conversationCommand(name: string): Command {
  return clientCommand(name, "a Plumbline server, in place of the one for DATA_DIR")
    .option("--thread <id>", "go on with this thread")
    .option("--agent <name>", "a named agent from the config")
    .option(
      "-f, --file <path>",
      "upload this file first; may be repeated",
      (path, paths: string[]) => [...paths, path],
      [],
    )
    .option("--json", "machine-readable output");
}

export function askCommand(): Command {
  return conversationCommand("ask")
    .description("Ask one question")
    .argument("<question...>", "in plain words, or a /tool command")
    .addHelpText("after", '\nExample:\n  plumbline ask "How many towns are within 30 km of Porto?"')
    .action((words: string[], options: AskOptions) =>
      withServer(options, async (server) =>
        (await conversation()).askOnce(server, words.join(" "), options),
      ),
    );
}

export function chatCommand(): Command {
  return conversationCommand("chat")
    .description("Hold a conversation in the terminal")
    .action((options: AskOptions) =>
      withServer({ ...options, lasting: true }, async (server) =>
        (await conversation()).chat(server, options),
      ),
    );
}
