// Sums a raster like GHS-POP, of 23 million cells, over 3,000 districts: here and with exactextract.
import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { startApp } from "../support/app.ts";

const FOLDER = join(tmpdir(), "plumbline-bench-zonal");
const RASTER = join(FOLDER, "people.tif");
const POLYGONS = 3000;
const RUNS = 5;

function startExactextract() {
  const python = join(FOLDER, "venv", "bin", "python");
  if (!existsSync(join(FOLDER, "venv", "bin", "rio"))) {
    mkdirSync(FOLDER, { recursive: true });
    execFileSync("python3", ["-m", "venv", join(FOLDER, "venv")]);
    execFileSync(python, [
      "-m",
      "pip",
      "install",
      "--quiet",
      "exactextract",
      "rasterio",
      "shapely",
    ]);
  }
  const script = fileURLToPath(new URL("zonal_exactextract.py", import.meta.url));
  const child = spawn(python, [script, FOLDER, POLYGONS], { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const next = async () => JSON.parse((await lines.next()).value);
  const sum = (strategy) => {
    child.stdin.write(`${JSON.stringify(strategy)}\n`);
    return next();
  };
  return { ready: next(), sum, close: () => child.stdin.end() };
}

/** Medians, after one run to warm up. Ours are whole calls over HTTP, which also store their results. */
export async function benchmarkZonal() {
  const exactextract = startExactextract();
  const version = await exactextract.ready;
  const app = await startApp({ POPULATION_URL: RASTER });
  try {
    const thread = app.thread();
    await thread.upload(join(FOLDER, "districts.geojson"));
    await thread.upload(RASTER);
    const ours = async (tool, given, field, column) => {
      const started = performance.now();
      await thread.call(tool, given);
      const milliseconds = performance.now() - started;
      return { milliseconds, sums: (await thread.rows(field)).map((row) => row[column]) };
    };
    const layer = "@state:districts";
    const sides = [
      [`${version}, by raster`, () => exactextract.sum("raster-sequential")],
      [`${version}, by feature`, () => exactextract.sum("feature-sequential")],
      [
        "measure_raster",
        () =>
          ours(
            "measure_raster",
            { layer, raster: "@state:people", holds: "counts" },
            "measured",
            "sum",
          ),
      ],
      [
        "count_population, with the union",
        () => ours("count_population", { area: layer }, "population", "population"),
      ],
    ].map(([name, run]) => ({ name, run, runs: [] }));
    for (let round = 0; round <= RUNS; round++) {
      for (const { run, runs } of sides) runs.push(await run());
    }
    const medians = sides.map(({ name, runs }) => ({
      name,
      ...runs.slice(1).sort((a, b) => a.milliseconds - b.milliseconds)[RUNS >> 1],
    }));
    const best = Math.min(medians[0].milliseconds, medians[1].milliseconds);
    return medians.map(({ name, milliseconds, sums }) => {
      const gaps = medians[0].sums.map((sum, at) => Math.abs(sums[at] - sum) / Math.max(sum, 1));
      if (!(Math.max(...gaps) < 1e-5)) throw new Error(`${name} gave other sums.`);
      return {
        "sums by": name,
        polygons: sums.length,
        milliseconds: Math.round(milliseconds),
        "time ÷ exactextract's best": Number((milliseconds / best).toFixed(2)),
        "largest difference": Math.max(...gaps).toExponential(0),
      };
    });
  } finally {
    exactextract.close();
    await app.close();
  }
}
