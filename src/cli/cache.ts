import { Command, InvalidArgumentError, Option } from "commander";
import { count } from "../base/text.ts";
import { loadConfig, readEnvironment } from "../config/index.ts";
import type { CachedRelease } from "../sources/overture/inventory.ts";
import { megabytes } from "../sources/overture/selection.ts";
import type { DownloadOptions } from "./cache-download.ts";

const TYPES = ["places", "buildings", "roads", "addresses", "divisions"];
const MAX_KM = 500;

export function cacheCommand(): Command {
  const cache = new Command("cache")
    .description("Download, show or clear Overture data")
    .exitOverride();
  cache
    .command("download <place>")
    .description("Download an area, so that questions about it need no network")
    .option("--near <town>", "the town that a landmark is in")
    .option(
      "--km <distance>",
      "a radius round its centre (default: its boundary, or one that suits it)",
      kilometres,
    )
    .addOption(
      new Option("--types <types...>", "what to download").choices(TYPES).default(["places"]),
    )
    .option("--json", "print the result as JSON")
    .action(download);
  cache
    .command("show", { isDefault: true })
    .description("Show what is held")
    .option("--json", "print it as JSON")
    .action(show);
  cache
    .command("clear")
    .description("Remove all Overture data. Results stored in threads stay")
    .option("--json", "print the result as JSON")
    .action(clear);
  return cache;
}

async function download(
  place: string,
  options: DownloadOptions & { json?: boolean },
): Promise<void> {
  const { downloadArea } = await import("./cache-download.ts");
  const result = await downloadArea(loadConfig(readEnvironment()), place, options);
  const { area, source, bytes } = result;
  const fetched =
    bytes > 0 ? `Downloaded ${megabytes(bytes)}.` : "Nothing more had to be downloaded.";
  console.log(options.json ? JSON.stringify(result) : `${fetched} Held, from ${source}: ${area}.`);
}

async function show({ json }: { json?: boolean }): Promise<void> {
  const { listHoldings } = await import("../sources/overture/inventory.ts");
  const holdings = await listHoldings(loadConfig(readEnvironment()));
  const lines = holdings.length > 0 ? holdings.flatMap(describe) : ["No Overture data is held."];
  console.log(json ? JSON.stringify({ holdings }) : lines.join("\n"));
}

async function clear({ json }: { json?: boolean }): Promise<void> {
  const { clearHoldings, listHoldings } = await import("../sources/overture/inventory.ts");
  const config = loadConfig(readEnvironment());
  const bytes = (await listHoldings(config)).reduce((sum, holding) => sum + holding.bytes, 0);
  await clearHoldings(config);
  console.log(json ? JSON.stringify({ bytes }) : `Removed ${megabytes(bytes)}.`);
}

function describe({ release, bytes, rowGroups, areas }: CachedRelease): string[] {
  return [
    `${release}: ${megabytes(bytes)}`,
    ...Object.entries(rowGroups).map(
      ([table, groups]) => `  ${table}: ${count(groups, "row group")}`,
    ),
    ...areas.map((area) => `  downloaded: ${area}`),
  ];
}

function kilometres(text: string): number {
  const km = Number(text);
  if (km > 0 && km <= MAX_KM) return km;
  throw new InvalidArgumentError(`Give kilometres, above 0 and up to ${MAX_KM}.`);
}
