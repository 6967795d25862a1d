// Checks twenty citations over a 1,000,000-row table, against plain DuckDB running their queries.
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { startProcess } from "../support/process.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { isolatedSettings } from "../support/settings.ts";

const RUNS = 7;
const QUERIES = [
  "count(*) FROM sites",
  "sum(visits) FROM sites",
  "avg(visits) FROM sites",
  "median(visits) FROM sites",
  "arg_max(site, rent) FROM sites",
  "max(rent) - min(rent) FROM sites",
  "count(DISTINCT district) FROM sites",
  "sum(visits * rent) / sum(visits) FROM sites",
  "count(*) FROM sites WHERE rent > 900",
  "district FROM sites GROUP BY 1 ORDER BY sum(visits) DESC, 1 LIMIT 1",
  ...[3, 14, 159, 265].map((n) => `sum(visits) FROM sites WHERE district = 'District ${n}'`),
  ...[35, 89, 79].map((n) => `avg(rent) FROM sites WHERE district = 'District ${n}'`),
  ...[900_000, 32_384, 626_433].map((n) => `visits FROM sites WHERE site = 'Site S${n}'`),
];

const median = (times) => Math.round(times.toSorted((a, b) => a - b)[times.length >> 1]);

export async function benchmarkCitations() {
  const [settings, model] = await Promise.all([isolatedSettings("embedded"), startScriptedModel()]);
  const server = await startProcess({ ...settings.env, ...model.env });
  const plain = await (await DuckDBInstance.create()).connect();
  try {
    const file = join(settings.env.DATA_DIR, "sites.parquet");
    await plain.run(`COPY (SELECT 'Site S' || n AS site, 'District ' || hash(n) % 400 AS district,
      (hash(n + 1) % 5000)::BIGINT AS visits, 300 + n * 7919 % 1000003 / 1000 AS rent FROM range(1000000) t(n))
      TO '${file}' (COMPRESSION zstd); CREATE VIEW sites AS FROM '${file}'`);
    const thread = server.thread();
    await thread.upload(file);

    const times = { plain: [], check: [], text: [] };
    for (let run = 0; run <= RUNS; run++) {
      const startedAt = performance.now();
      const values = [];
      for (const query of QUERIES)
        values.push((await plain.runAndReadAll(`SELECT ${query}`)).getRows()[0][0]);
      const plainMs = performance.now() - startedAt;
      const shown = values.map((value) => (typeof value === "number" ? value.toFixed(1) : value));
      model.script({ chunks: QUERIES.map((query, at) => `{{${shown[at]} | ${query}}}.\n`) });
      const { events, activities } = await thread.ask("Sum it up.");
      const flagged = activities("answer.grounding")[0].claims.filter(({ reason }) => reason);
      if (flagged.length > 0) throw new Error(JSON.stringify(flagged));
      const at = (type) =>
        events.find((event) => (event.activityType ?? event.type) === type).timestamp;
      if (run === 0) continue;
      times.plain.push(plainMs);
      times.check.push(at("answer.grounding") - at("TEXT_MESSAGE_END"));
      times.text.push(at("TEXT_MESSAGE_END") - at("TEXT_MESSAGE_START"));
    }
    const [plainMs, checkMs, textMs] = Object.values(times).map(median);
    return [
      {
        "plain DuckDB ms": plainMs,
        "check ms": checkMs,
        "check ÷ (2 × plain + 100 ms)": Number((checkMs / (2 * plainMs + 100)).toFixed(2)),
        "whole text streamed in ms": textMs,
      },
    ];
  } finally {
    plain.closeSync();
    await server.stop();
    await Promise.all([settings.remove(), model.close()]);
  }
}
