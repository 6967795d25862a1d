import type { Log } from "../base/log.ts";
import type { Config } from "../config/index.ts";
import type { Database } from "./database.ts";
import { openEmbedded } from "./embedded.ts";
import { migrate } from "./migrations.ts";
import { openServer } from "./server.ts";

/** Opens the configured database and brings it to the current format. */
export async function openDatabase(config: Config, log: Log): Promise<Database> {
  const database = await (config.DATABASE_URL
    ? openServer(config.DATABASE_URL, log)
    : openEmbedded(config.DATA_DIR));
  try {
    await migrate(database);
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}
