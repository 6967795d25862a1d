// This build against another that is built at OTHER_CHECKOUT, such as the last release.
// Needs Linux and PostgreSQL's programs.
import { join } from "node:path";
import { newId } from "../../src/base/ids.ts";
import { createClient } from "../support/client.ts";
import { cityFile, questions } from "./turns/city.ts";
import { cpuMilliseconds, median, rounded, timeTurn } from "./turns/measure.ts";
import { startInstantModel } from "./turns/model.ts";
import { startPlumbline } from "./turns/plumbline.ts";
import { crowd } from "./turns.ts";

const QUERIES = 100;
const TURNS = 100;
const LOGINS = { AUTH_HEADER: "x-user", AUTH_TRUSTED_PROXIES: "127.0.0.1" };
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

/** Runs `work` on a server of each build. */
async function withSides(shared, settings, work) {
  const other = [process.execPath, join(process.env.OTHER_CHECKOUT, "dist/cli/main.js")];
  const sides = [];
  try {
    for (const command of [undefined, other]) {
      const server = await startPlumbline({ ...shared, command }, settings);
      const client = createClient(server.url, { [LOGINS.AUTH_HEADER]: "analyst" });
      sides.push({ server: { ...server, ...client }, ask: questions() });
    }
    return await work(sides);
  } finally {
    await Promise.all(sides.map(({ server }) => server.stop()));
  }
}

/** The crowd comes first, and so warms each side. */
async function timeTurns(sides) {
  const crowds = [];
  for (const side of sides) crowds.push(await crowd(side));
  const turn = ({ server, ask }) => timeTurn(server, newId(), ask());
  return { crowds, turns: await alternate(sides, TURNS, turn) };
}

export async function benchmarkCheckout() {
  if (!process.env.OTHER_CHECKOUT)
    return [{ Skipped: "Set OTHER_CHECKOUT to the folder of another build." }];
  const shared = { model: await startInstantModel(), places: await cityFile() };
  try {
    const { queries, crowds, turns } = await withSides(shared, {}, async (sides) => {
      await alternate(sides, QUERIES / 4, (side, round) => timeQuery(side, QUERIES + round));
      return { queries: await alternate(sides, QUERIES, timeQuery), ...(await timeTurns(sides)) };
    });
    const withLogins = await withSides(shared, LOGINS, timeTurns);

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
        "One turn with logins on, ms",
        withLogins.turns.map(({ time }) => time),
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
    shared.model.close();
  }
}
