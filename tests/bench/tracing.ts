// Checks an answer against a 1,000,000-row table, and compares that with importing the table.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { startProcess } from "../support/process.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { isolatedSettings } from "../support/settings.ts";

const ROWS = 1_000_000;
const RUNS = 5;
// The costly case: a row far down, a group and a total, none of them in a preview.
const ANSWER =
  "Site S900000 has 900,001 visits. The North has 500,000 sites, and visits total 500,000,500,000.";

export async function benchmarkTracing() {
  const [settings, model] = await Promise.all([isolatedSettings("embedded"), startScriptedModel()]);
  const server = await startProcess({ ...settings.env, ...model.env });
  try {
    const file = join(settings.env.DATA_DIR, "sites.csv");
    const line = (_, row) =>
      `Site S${row},${row % 2 ? "North" : "South"},${row + 1},${(30 + (row % 997) / 60).toFixed(5)},${(-120 + (row % 1009) / 25).toFixed(5)}`;
    writeFileSync(
      file,
      ["site,side,visits,lat,lon", ...Array.from({ length: ROWS }, line)].join("\n"),
    );
    const thread = server.thread();
    const startedAt = performance.now();
    await thread.upload(file);
    const importMs = performance.now() - startedAt;

    const checks = [];
    for (let run = 0; run < RUNS; run++) {
      model.script(ANSWER);
      const { events } = await thread.ask("Which site is busiest?");
      const grounding = events.find(({ activityType }) => activityType === "answer.grounding");
      if (grounding.content.claims.some(({ source }) => !source))
        throw new Error(JSON.stringify(grounding));
      checks.push(
        grounding.timestamp - events.find(({ type }) => type === "TEXT_MESSAGE_END").timestamp,
      );
    }
    const checkMs = checks.sort((a, b) => a - b)[RUNS >> 1];
    return [
      {
        "import ms": Math.round(importMs),
        "check ms": checkMs,
        "check ÷ import": Number((checkMs / importMs).toFixed(3)),
      },
    ];
  } finally {
    await server.stop();
    await Promise.all([settings.remove(), model.close()]);
  }
}

if (process.argv[1] === import.meta.filename) console.table(await benchmarkTracing());
