import { Command } from "commander";
import { loadConfig, readEnvironment } from "../config/index.ts";
import { leaveAddress, reachable } from "./address.ts";

export function serveCommand(): Command {
  return new Command("serve")
    .description("Serve the page, the API and MCP on one port")
    .action(serve);
}

async function serve(): Promise<void> {
  const config = loadConfig(readEnvironment());
  const { installSpatial } = await import("../duckdb/extensions.ts");
  await installSpatial(config, {
    onAttempt: (host) => console.error(`Asking ${host} for DuckDB's spatial extension…`),
  });
  const [{ createApp }, { readHealth }] = await Promise.all([
    import("../app.ts"),
    import("../http/status.ts"),
  ]);
  const app = await createApp(config);
  const url = await app.listen().catch(async (error) => {
    await app.close();
    throw error;
  });

  await leaveAddress(config, url);
  // It takes seconds to make on a first start. Should this fail, the first look-up says why.
  app.services.gazetteer.lookUp(["Lisbon"]).catch(() => {});

  const stop = async (signal: NodeJS.Signals) => {
    // Ctrl+C means now; an orchestrator's SIGTERM can wait for the runs.
    await app.close(signal === "SIGTERM" ? config.SHUTDOWN_GRACE_SECONDS * 1000 : 0);
    process.exit(0);
  };
  process.once("SIGTERM", stop).once("SIGINT", stop);

  console.log(`Plumbline is at ${reachable(url)}`);
  const { model, places, spatial } = await readHealth(app.services);
  for (const [name, { detail }] of Object.entries({
    Model: model,
    Places: places,
    Spatial: spatial,
  })) {
    console.log(`  ${`${name}:`.padEnd(9)}${detail}`);
  }
}
