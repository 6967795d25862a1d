// within_m and nearest on 10,000 × 10,000 points, and on ten times the rows over ten times the ground.
import { strictEqual } from "node:assert";
import { startProcess } from "../support/process.ts";
import { childrenOf } from "../support/runaways.ts";
import { isolatedSettings } from "../support/settings.ts";
import { select, table } from "../support/sql.ts";
import { cpuMilliseconds, median, rounded } from "./turns/measure.ts";

const SIZES = [10_000, 100_000];
const ROUNDS = 3;
const NEAR = "within_m(a.geometry, b.geometry, 500)";

/** The first three count the same rows, each in its own way. */
const QUERIES = {
  "None within 500 m, by `LEFT JOIN`": `FROM $a a LEFT JOIN $b b ON ${NEAR} WHERE b.id IS NULL`,
  "The same, by `NOT EXISTS`": `FROM $a a WHERE NOT EXISTS (FROM $b b WHERE ${NEAR})`,
  "The same, by `nearest`": "FROM nearest($a, $b, 1) WHERE distance_m > 500",
  "The five nearest": "FROM nearest($a, $b, 5) WHERE distance_m > 500",
  "The nearest, all 2,000 km away": "FROM nearest($a, $far, 1) WHERE distance_m > 500",
};

function points(rows, salt, west = 0) {
  const along = (axis) =>
    `hash(range, ${salt}, ${axis}) % 1000000 / 1e6 * ${Math.sqrt(rows / SIZES[0])}`;
  return `SELECT range AS id, ST_Point(${west} + ${along(1)}, 50 + ${along(2)}) AS geometry FROM range(${rows})`;
}

export async function benchmarkNear() {
  const settings = await isolatedSettings();
  const server = await startProcess({ ...settings.env, QUERY_TIMEOUT_SECONDS: "600" });
  // The processor's time, which other work on the machine disturbs far less than the clock's.
  const cpuTime = () =>
    cpuMilliseconds([server.pid, ...childrenOf(server.pid).map(({ pid }) => pid)]);
  try {
    const sets = [];
    for (const rows of SIZES) {
      const thread = server.thread();
      const [a, b, far] = [
        await table(thread, points(rows, 1)),
        await table(thread, points(rows, 2)),
        await table(thread, points(rows, 3, 30)),
      ];
      sets.push({ thread, names: { a, b, far }, counts: [] });
    }
    const results = [];
    for (const [Query, from] of Object.entries(QUERIES)) {
      const times = sets.map(() => []);
      for (let round = 0; round < ROUNDS; round++) {
        for (const [index, { thread, names, counts }] of sets.entries()) {
          const sql = `SELECT count(*) AS n ${from.replace(/\$(\w+)/g, (_, name) => names[name])}`;
          const started = cpuTime();
          const [{ n }] = await select(thread, sql);
          times[index].push(cpuTime() - started);
          if (round === 0) counts.push(n);
        }
      }
      const [small, large] = times.map(median);
      results.push({
        Query,
        "10,000 × 10,000, CPU ms": rounded(small),
        "100,000 × 100,000, CPU ms": rounded(large),
        "Times as long": rounded(large / small),
      });
    }
    for (const { counts } of sets) strictEqual(new Set(counts.slice(0, 3)).size, 1);
    return results;
  } finally {
    await server.stop();
    await settings.remove();
  }
}
