import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const FOLDER = join(tmpdir(), "plumbline-bench-valhalla");
const BIN = join(FOLDER, "python", "bin");
const CONFIG = join(FOLDER, "valhalla.json");

function install(streets) {
  const env = { ...process.env, PATH: BIN + delimiter + process.env.PATH };
  const run = (program, ...args) =>
    execFileSync(program, args, { env, stdio: ["ignore", "pipe", 2] });
  if (!existsSync(BIN))
    run(
      "micromamba",
      "create",
      "-y",
      "-p",
      join(BIN, ".."),
      "-c",
      "conda-forge",
      "python=3.12",
      "pip",
    );
  run("python", "-m", "pip", "install", "--quiet", "pyvalhalla==3.9.1");
  const tiles = join(FOLDER, "tiles");
  mkdirSync(tiles, { recursive: true });
  const config = JSON.parse(
    run("valhalla_build_config", "--mjolnir-tile-dir", tiles, "--mjolnir-tile-extract", ""),
  );
  for (const costing of ["pedestrian", "bicycle", "auto"])
    config.service_limits[costing].max_matrix_location_pairs = 10_000;
  writeFileSync(CONFIG, JSON.stringify(config));
  run("valhalla_build_tiles", "-c", CONFIG, streets);
}

/** Valhalla with no HTTP, on a file of OpenStreetMap's: `ask(action, request)` gives `{milliseconds, reply}`. */
export function startValhalla(streets) {
  if (!existsSync(join(FOLDER, "tiles", "2"))) install(streets);
  const script = fileURLToPath(new URL("valhalla_actor.py", import.meta.url));
  const child = spawn(join(BIN, "python"), [script, CONFIG], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    async ask(action, request) {
      child.stdin.write(`${JSON.stringify({ action, request })}\n`);
      for (;;) {
        // Its log goes to the same stream.
        const { value } = await lines.next();
        if (value.startsWith("=")) return JSON.parse(value.slice(1));
      }
    },
    stop: () => child.stdin.end(),
  };
}
