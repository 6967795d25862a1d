// Installs DuckDB's spatial extension. With --retry, even if that failed a short while ago.
// The server works without it, so this never fails.
import { messageOf } from "../src/base/problem.ts";
import { loadConfig, readEnvironment } from "../src/config/index.ts";
import { installSpatial } from "../src/duckdb/extensions.ts";
import { prepareNetwork } from "../src/outbound/network.ts";

try {
  const config = loadConfig(readEnvironment());
  await prepareNetwork(config);
  const { detail } = await installSpatial(config, {
    retry: process.argv.includes("--retry"),
    onAttempt: (host) => console.error(`Asking ${host} for DuckDB's spatial extension…`),
  });
  if (detail) console.error(detail);
} catch (error) {
  console.error(`DuckDB's spatial extension was not installed: ${messageOf(error)}`);
}
