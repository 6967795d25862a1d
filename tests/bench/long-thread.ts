// The hundredth turn of a thread against a second turn, and the bytes stored as the thread grows.
import { newId } from "../../src/base/ids.ts";
import { cityFile, questions } from "./turns/city.ts";
import { median, rounded, timeTurn } from "./turns/measure.ts";
import { startInstantModel } from "./turns/model.ts";
import { startPlumbline } from "./turns/plumbline.ts";

const TURNS = 100;
/** The turns this near the hundredth are timed. */
const SPREAD = 7;

const rowBytes = (table) =>
  `(SELECT sum(pg_column_size(t.*)) FROM ${table} t WHERE thread_id IN (SELECT id FROM threads WHERE name = $1))`;
const STORED_BYTES = `SELECT ${["runs", "events", "maps", "thread_values"].map(rowBytes).join(" + ")}
  + (SELECT sum(bytes) FROM thread_values WHERE thread_id IN (SELECT id FROM threads WHERE name = $1)) AS bytes`;

async function measure(server) {
  const [long, ask] = [newId(), questions()];
  const [early, late, kilobytes] = [[], [], []];
  for (let turn = 1; turn <= TURNS + SPREAD; turn++) {
    const milliseconds = await timeTurn(server, long, ask());
    if (turn % (TURNS / 2) === 0)
      kilobytes.push((await server.query(STORED_BYTES, [long]))[0].bytes / 1000);
    if (turn < TURNS - SPREAD) continue;
    late.push(milliseconds);
    const short = newId();
    await timeTurn(server, short, ask());
    early.push(await timeTurn(server, short, ask()));
  }
  const row = (Measure, Early, Late) => ({
    Measure,
    Early: rounded(Early),
    Late: rounded(Late),
    "Late ÷ early": rounded(Late / Early),
  });
  return [
    row("Turn 2 and turn 100, ms", median(early), median(late)),
    row("Stored by turns 1 to 50 and 51 to 100, kB", kilobytes[0], kilobytes[1] - kilobytes[0]),
  ];
}

export async function benchmarkLongThread() {
  const model = await startInstantModel();
  const server = await startPlumbline({ model, places: await cityFile() });
  try {
    return await measure(server);
  } finally {
    await server.stop();
    model.close();
  }
}
