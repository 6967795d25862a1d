// One turn of find, buffer, search and answer, alone and 50 at once, here and in
// mcp-toolsets-runtime. Needs Linux, PostgreSQL's programs and, the first time, micromamba.
import { deepStrictEqual, strictEqual } from "node:assert";
import { newId } from "../../src/base/ids.ts";
import { startBaseline } from "./turns/baseline.ts";
import { cityFile, questions } from "./turns/city.ts";
import { cpuMilliseconds, median, megabytes, rounded, timeTurn } from "./turns/measure.ts";
import { IN_ONE_STEP, startInstantModel } from "./turns/model.ts";
import { startPlumbline } from "./turns/plumbline.ts";

const COMPARED_TURNS = 5;
const TIMED_TURNS = 25;
const CONVERSATIONS = 50;
const TURNS_EACH = 2;
const MODEL_CALLS = 4;

/** The ids of the places that each of a few questions finds. */
async function findings({ server, ask }) {
  const found = [];
  for (let turn = 0; turn < COMPARED_TURNS; turn++) {
    const thread = server.thread();
    await timeTurn(server, thread.id, ask());
    const rows = await thread.rows("duckdb-analyst/places_within_area/places");
    found.push(rows.map(({ id }) => id).sort());
  }
  return found;
}

export async function crowd({ server, ask }) {
  const [started, cpuBefore] = [performance.now(), cpuMilliseconds(server.pids())];
  const conversations = Array.from({ length: CONVERSATIONS }, async () => {
    const threadId = newId();
    for (let turn = 0; turn < TURNS_EACH; turn++) await timeTurn(server, threadId, ask());
  });
  await Promise.all(conversations);
  const turns = CONVERSATIONS * TURNS_EACH;
  return {
    perSecond: turns / ((performance.now() - started) / 1000),
    cpu: (cpuMilliseconds(server.pids()) - cpuBefore) / turns,
    memory: megabytes(server.pids()),
  };
}

async function compare(model, ours, theirs) {
  const sides = [ours, theirs].map((server) => ({ server, ask: questions(), times: [] }));
  deepStrictEqual(await findings(sides[0]), await findings(sides[1]));
  // To warm up.
  for (const side of sides) await crowd(side);

  // By turns, so that whatever else the machine does falls on both alike.
  const callsBefore = model.calls;
  for (let turn = 0; turn < TIMED_TURNS; turn++)
    for (const { server, ask, times } of sides) times.push(await timeTurn(server, newId(), ask()));
  strictEqual(model.calls - callsBefore, TIMED_TURNS * MODEL_CALLS * sides.length);
  for (const side of sides) side.fewestSteps = [];
  for (let turn = 0; turn < TIMED_TURNS; turn++)
    for (const { server, ask, fewestSteps } of sides)
      fewestSteps.push(
        await timeTurn(server, newId(), ask() + (server === ours ? IN_ONE_STEP : "")),
      );
  for (const side of sides) Object.assign(side, await crowd(side));

  const row = (Measure, figureOf) => {
    const [here, there] = sides.map(figureOf);
    return {
      Measure,
      Plumbline: rounded(here),
      Baseline: rounded(there),
      "Plumbline ÷ baseline": rounded(here / there),
    };
  };
  return [
    row("One turn, ms", ({ times }) => median(times)),
    row("One turn, with `find_places` on our side, ms", ({ fewestSteps }) => median(fewestSteps)),
    row(`Turns a second, ${CONVERSATIONS} conversations at once`, ({ perSecond }) => perSecond),
    row("CPU time of each of those turns, ms", ({ cpu }) => cpu),
    row("Memory after them, all processes, MB", ({ memory }) => memory),
  ];
}

export async function benchmarkTurns() {
  const shared = { model: await startInstantModel(), places: await cityFile() };
  const servers = [];
  try {
    servers.push(await startPlumbline(shared));
    servers.push(await startBaseline(shared));
    return await compare(shared.model, ...servers);
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
    shared.model.close();
  }
}
