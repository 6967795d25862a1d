// A CSV of points is uploaded, joined to counties, mapped and exported, at 100,000 and at
// 1,000,000 rows, each in a new server. Run with: npx tsx tests/bench/million-rows.ts
import { strictEqual } from "node:assert";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { startProcess } from "../support/process.ts";
import { isolatedSettings } from "../support/settings.ts";

const SIZES = [100_000, 1_000_000];

/** Spread evenly and repeatably over the inland United States. */
function* lines(rows) {
  yield "id,kind,day,amount,latitude,longitude\n";
  for (let start = 0; start < rows; start += 10_000) {
    yield Array.from({ length: Math.min(10_000, rows - start) }, (_, offset) => {
      const n = start + offset;
      const latitude = 34 + ((n * 0.5698402909980532) % 1) * 7;
      const longitude = -115 + ((n * 0.7548776662466927) % 1) * 32;
      return `${n},kind ${n % 7},2024-0${(n % 9) + 1}-15,${(n % 997) / 4},${latitude.toFixed(6)},${longitude.toFixed(6)}\n`;
    }).join("");
  }
}

async function drain(response) {
  if (!response.ok) throw new Error(await response.text());
  await response.body.pipeTo(new WritableStream());
}

/** Seconds for each step, by its name. */
async function runSteps(server, folder, rows) {
  const file = join(folder, "points.csv");
  await writeFile(file, lines(rows));
  const thread = server.thread();
  const get = async (path) => drain(await server.request(`${thread.path}/${path}`));
  let counties;
  const steps = {
    Upload: async () => strictEqual((await thread.upload(file)).rows, rows),
    "Join to counties": async () => {
      const { stored, text } = await thread.call("join_table", {
        table: "@state:points",
        boundaries: "us_counties",
        sum: ["amount"],
      });
      strictEqual(text.includes(`${rows.toLocaleString("en-US")} rows`), true);
      counties = stored.joined;
    },
    "Style and draw both layers": async () => {
      await thread.call("show_layer", { layer: `@state:${counties}`, color_by: "row_count" });
      await get(`values/${counties}/features`);
      await get("values/points/tiles/4/3/6");
    },
    "Export the points as CSV": () => get("state/points?format=csv"),
    "Export the points as GeoPackage": () => get("state/points?format=gpkg"),
  };
  const seconds = {};
  for (const [name, step] of Object.entries(steps)) {
    const start = performance.now();
    await step();
    seconds[name] = (performance.now() - start) / 1000;
  }
  return seconds;
}

async function measure(rows) {
  const { env, remove } = await isolatedSettings();
  const server = await startProcess(env);
  try {
    // Starting workers and building the counties would flatter the ratio.
    await runSteps(server, env.DATA_DIR, 1000);
    const seconds = await runSteps(server, env.DATA_DIR, rows);
    const status = await readFile(`/proc/${server.pid}/status`, "utf8").catch(() => "");
    return {
      ...Object.fromEntries(Object.entries(seconds).map(([step, time]) => [`${step}, s`, time])),
      "All steps, s": Object.values(seconds).reduce((sum, time) => sum + time),
      "Peak memory of the server, MB": /VmHWM:\s*(\d+)/.exec(status)?.[1] / 1000,
    };
  } finally {
    await server.stop();
    await remove();
  }
}

/** The rows of the results table. The last two ratios should be 12 at most. Memory needs Linux. */
export async function millionRows() {
  const small = await measure(SIZES[0]);
  const large = await measure(SIZES[1]);
  const rounded = (figure) => Number(figure.toPrecision(3));
  return Object.keys(small).map((name) => ({
    Measure: name,
    "100,000 rows": rounded(small[name]),
    "1,000,000 rows": rounded(large[name]),
    Ratio: Number((large[name] / small[name]).toFixed(1)),
  }));
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) console.table(await millionRows());
