import { resolve } from "node:path";
import { Command } from "commander";
import { createLog } from "../base/log.ts";
import { count } from "../base/text.ts";
import { loadConfig, readEnvironment } from "../config/index.ts";

export function backupCommand(): Command {
  return transfer("backup", "Write every thread and value to one file", "backUp", "Saved");
}

export function restoreCommand(): Command {
  return transfer(
    "restore",
    "Load a backup into an empty database, embedded or server",
    "restore",
    "Restored",
  );
}

function transfer(
  name: string,
  description: string,
  operation: "backUp" | "restore",
  done: string,
): Command {
  return new Command(name)
    .description(description)
    .argument("<file>", "the backup")
    .option("--json", "machine-readable output")
    .action(async (file: string, { json }: { json?: boolean }) => {
      const config = loadConfig(readEnvironment());
      const [{ openDatabase }, operations] = await Promise.all([
        import("../postgres/open.ts"),
        import("../postgres/backup.ts"),
      ]);
      const database = await openDatabase(config, createLog(config.LOG_LEVEL));
      const threads = await operations[operation](database, resolve(file)).finally(() =>
        database.close(),
      );
      console.log(
        json ? JSON.stringify({ file, threads }) : `${done} ${count(threads, "thread")}: ${file}`,
      );
    });
}
