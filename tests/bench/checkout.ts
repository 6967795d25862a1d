// This build against another that is built at OTHER_CHECKOUT, such as the last release.
// Needs Linux and PostgreSQL's programs.
import { join } from "node:path";
import { newId } from "../../src/base/ids.ts";
import { cityFile, questions } from "./turns/city.ts";
import { cpuMilliseconds, median, rounded, timeTurn } from "./turns/measure.ts";
import { startInstantModel } from "./turns/model.ts";
import { startPlumbline } from "./turns/plumbline.ts";
import { crowd } from "./turns.ts";

const QUERIES = 100;
const TURNS = 100;
const ROWS = `n\n${Array.from({ length: 100 }, (_, n) => n).join("\n")}`;

/** A whole `/query` turn over HTTP. Each result is new, so that none is stored already. */
async function timeQuery(side, round) {
  if (round % 10 === 0) {
    side.thread = side.server.thread();
    await side.thread.upload("numbers.csv", ROWS);
  }
  const { thread } = side;
  const started = performance.now();
  const response = await thread.start(
    `/query sql="SELECT sum(n) + ${round} AS total FROM numbers"`,
  );
  const stream = await response.text();
  const milliseconds = performance.now() - started;
  if (!stream.includes(`[${4950 + round}]`)) throw new Error(`A query went wrong: ${stream}`);
  return milliseconds;
}

/** By turns, and each side first as often, so that other work on the machine falls on both alike. */
async function alternate(sides, rounds, time) {
  const times = new Map(sides.map((side) => [side, []]));
  const before = sides.map(({ server }) => cpuMilliseconds(server.pids()));
  for (let round = 0; round < rounds; round++) {
    for (const side of round % 2 ? sides : sides.toReversed()) {
      times.get(side).push(await time(side, round));
    }
  }
  return sides.map((side, index) => ({
    time: median(times.get(side)),
    cpu: (cpuMilliseconds(side.server.pids()) - before[index]) / rounds,
  }));
}

export async function benchmarkCheckout() {
  const { OTHER_CHECKOUT } = process.env;
  if (!OTHER_CHECKOUT) return [{ Skipped: "Set OTHER_CHECKOUT to the folder of another build." }];
  const shared = { model: await startInstantModel(), places: await cityFile() };
  const sides = [];
  try {
    for (const command of [
      undefined,
      [process.execPath, join(OTHER_CHECKOUT, "dist/cli/main.js")],
    ]) {
      sides.push({ server: await startPlumbline({ ...shared, command }), ask: questions() });
    }
    await alternate(sides, QUERIES / 4, (side, round) => timeQuery(side, QUERIES + round));
    const queries = await alternate(sides, QUERIES, timeQuery);
    const crowds = [];
    for (const side of sides) crowds.push(await crowd(side));
    const turns = await alternate(sides, TURNS, ({ server, ask }) =>
      timeTurn(server, newId(), ask()),
    );

    const row = (Measure, [here, there]) => ({
      Measure,
      "This build": rounded(here),
      Other: rounded(there),
      "This ÷ other": rounded(here / there),
    });
    return [
      row(
        "A warm small query, ms",
        queries.map(({ time }) => time),
      ),
      row(
        "One turn, ms",
        turns.map(({ time }) => time),
      ),
      row(
        "CPU time of one turn, ms",
        turns.map(({ cpu }) => cpu),
      ),
      row(
        "CPU time of a turn among 50 at once, ms",
        crowds.map(({ cpu }) => cpu),
      ),
      row(
        "Memory after those, all processes, MB",
        crowds.map(({ memory }) => memory),
      ),
    ];
  } finally {
    await Promise.all(sides.map(({ server }) => server.stop()));
    shared.model.close();
  }
}
