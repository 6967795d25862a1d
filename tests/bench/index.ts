// Prints a Markdown table for each benchmark named, or for all. Run: npm run bench -- turns prompt
import { cpus, totalmem } from "node:os";
import { markdownTable } from "../support/markdown.ts";

const BENCHMARKS = {
  overture: async () => (await import("./overture.ts")).benchmarkOverture(1),
  "overture-tenth": async () => (await import("./overture.ts")).benchmarkOverture(0.1),
  turns: async () => (await import("./turns.ts")).benchmarkTurns(),
  checkout: async () => (await import("./checkout.ts")).benchmarkCheckout(),
  postgis: async () => (await import("./postgis.ts")).benchmarkPostgis(1e7),
  "postgis-tenth": async () => (await import("./postgis.ts")).benchmarkPostgis(1e6),
  near: async () => (await import("./near.ts")).benchmarkNear(),
  statistics: async () => (await import("./statistics.ts")).benchmarkStatistics(),
  routing: async () => (await import("./routing.ts")).benchmarkRouting(),
  "routing-at-scale": async () => (await import("./routing.ts")).benchmarkRoutingAtScale(),
  "long-thread": async () => (await import("./long-thread.ts")).benchmarkLongThread(),
  responsiveness: async () => (await import("./responsiveness.ts")).benchmarkResponsiveness(),
  prompt: async () => (await import("./prompt.ts")).benchmarkPrompt(),
  citations: async () => (await import("./citations.ts")).benchmarkCitations(),
  links: async () => (await import("./links.ts")).benchmarkLinks(200_000),
  naip: async () => (await import("./naip.ts")).benchmarkNaip(),
  zonal: async () => (await import("./zonal.ts")).benchmarkZonal(),
  tiles: async () => (await import("./tiles.ts")).benchmarkTiles(),
  "million-rows": async () => (await import("./million-rows.ts")).benchmarkRows(1e6, 3),
  "ten-million-rows": async () => (await import("./million-rows.ts")).benchmarkRows(1e7, 1),
};

// By hand, the server would be compiled as it loads, and be slower and larger than it is.
if (process.env.npm_lifecycle_event !== "bench") {
  console.error("Run this with: npm run bench -- NAME");
  process.exit(2);
}

const known = Object.keys(BENCHMARKS);
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". There are: ${known.join(", ")}.`);
  process.exit(2);
}

const memory = `${Math.round(totalmem() / 2 ** 30)} GB`;
console.log(`${cpus().length} × ${cpus()[0].model}, ${memory}, Node ${process.version}`);
for (const name of asked.length > 0 ? asked : known) {
  try {
    console.log(`\n## ${name}\n\n${markdownTable(await BENCHMARKS[name]())}`);
  } catch (error) {
    console.error(`\n${name} failed:`, error);
    process.exitCode = 1;
  }
}
