// Hot spots and apportioning on 10,000 hexagons, and on ten times as many over ten times the ground.
import { ok } from "node:assert";
import { startProcess } from "../support/process.ts";
import { isolatedSettings } from "../support/settings.ts";
import { select, table } from "../support/sql.ts";
import { median, rounded } from "./turns/measure.ts";

const SIZES = [10_000, 100_000];
const ROUNDS = 3;

/** A hexagon that is 1 km wide covers 0.866 km², and a degree near the equator is 111 km. */
const ground = (cells) => {
  const side = Math.sqrt(cells * 0.866) / 111;
  return `ST_MakeEnvelope(10, 0, ${10 + side}, ${side})`;
};

const CALLS = {
  "Hot spots, queen": ({ from }) => ["find_hot_spots", { layer: from, column: "n" }],
  "Hot spots, 8 nearest": ({ from }) => ["find_hot_spots", { layer: from, column: "n", k: 8 }],
  "Apportioning to squares of 3 km": ({ from, to }) => ["apportion", { from, to, columns: ["n"] }],
};

export async function benchmarkStatistics() {
  const settings = await isolatedSettings();
  const server = await startProcess(settings.env);
  try {
    const sets = [];
    for (const cells of SIZES) {
      const thread = server.thread();
      const hexagons = `SELECT hash(cell_id) % 100 AS n, geometry FROM hex_grid(${ground(cells)}, 1000)`;
      const from = `@state:${await table(thread, hexagons)}`;
      const to = `@state:${await table(thread, `FROM square_grid(${ground(cells)}, 3000)`)}`;
      sets.push({ thread, from, to });
    }
    const results = [];
    for (const [Call, callOf] of Object.entries(CALLS)) {
      const times = sets.map(() => []);
      for (let round = 0; round < ROUNDS; round++) {
        for (const [index, set] of sets.entries()) {
          const started = performance.now();
          await set.thread.call(...callOf(set));
          times[index].push((performance.now() - started) / 1000);
        }
      }
      const [small, large] = times.map(median);
      results.push({
        Call,
        "10,000, s": rounded(small),
        "100,000, s": rounded(large),
        Ratio: rounded(large / small),
      });
    }
    for (const { thread, from } of sets) {
      const sum = (name) => `(SELECT coalesce(sum(n), 0) FROM ${name})`;
      const kept = `(${sum("@state:apportioned")} + ${sum("@state:left_out")}) / ${sum(from)}`;
      const [{ share }] = await select(thread, `SELECT ${kept} AS share`);
      ok(Math.abs(share - 1) < 1e-7, `${share} of the count was kept`);
    }
    return results;
  } finally {
    await server.stop();
    await settings.remove();
  }
}
