import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { startApp, useApp } from "../support/app.ts";
import { framesOf } from "../support/events.ts";
import { gridvilleRoads, inGridville } from "../support/gridville.ts";
import { overtureFile, parquetOf } from "../support/overture-files.ts";
import { runCommand } from "../support/process.ts";
import { isolatedSettings } from "../support/settings.ts";
import { areasRound, tripsBetween } from "../support/travel.ts";

const roads = await overtureFile("segment", gridvilleRoads());
const folder = await mkdtemp(join(tmpdir(), "plumbline-roads-"));
const app = useApp({ OVERTURE_ROADS: roads });
afterAll(() => rm(folder, { recursive: true }));

async function inEmptyInstall(args, env = {}) {
  const isolated = await isolatedSettings();
  return runCommand(args, { ...isolated.env, ...env }).finally(isolated.remove);
}

test("an area that comes to the edge of OVERTURE_ROADS is doubted, and one beyond it refused", async () => {
  const told = async (at) =>
    (await areasRound(app.thread(), [inGridville(at)], { minutes: 15 })).text;
  expect(await told([2000, 2000])).not.toContain("may be too small");
  expect(await told([5000, 2000])).toContain("may be too small");
  await expect(told([20_000, 0])).rejects.toThrow(
    /not_covered.*roads on this server \(OVERTURE_ROADS\)/,
  );
});

test("roads with no connectors are refused, as they would join nowhere", async () => {
  const bare = await startApp({
    OVERTURE_ROADS: await parquetOf(`SELECT * EXCLUDE (connectors) FROM '${roads}'`),
  });
  const area = areasRound(bare.thread(), [inGridville([0, 0])], { minutes: 5 }).finally(bare.close);
  await expect(area).rejects.toThrow(/OVERTURE_ROADS cannot be read: .*connectors/);
});

test("long work shows its progress, and Stop ends it", async () => {
  const thread = app.thread();
  const point = `'POINT (${inGridville([0, 0]).join(" ")})'::GEOMETRY`;
  await thread.call("query", { sql: `SELECT ${point} AS geometry FROM range(4900)` });
  const run = await thread.start("/get_travel_area place=@state:rows minutes=120");
  const events = [];
  let stopping;
  for await (const { event } of framesOf(run)) {
    if (event) events.push(event);
    if (event?.content?.total === 4900)
      stopping ??= app.json(`${thread.path}/runs/${events[0].runId}/cancel`, { json: {} });
  }
  await stopping;
  expect(events.find(({ type }) => type === "TOOL_CALL_RESULT").content).toContain("interrupted");
  expect((await thread.values()).map(({ name }) => name)).toEqual(["rows_1"]);
});

test("a download holds the roads, and replays from the command line with none set", async () => {
  const thread = app.thread();
  await tripsBetween(thread, [inGridville([0, 0])], [inGridville([700, 900])]);
  const archive = join(folder, "work.zip");
  await writeFile(
    archive,
    Buffer.from(await (await app.request(`${thread.path}/bundle`)).arrayBuffer()),
  );
  const { stdout, stderr } = await inEmptyInstall(["replay", archive, "--json"]);
  expect(JSON.parse(stdout).steps.at(-1), stderr).toMatchObject({
    tool: "travel_times",
    status: "same",
  });
});

test("plumbline call takes the ends as GeoJSON", async () => {
  const end = (at) => JSON.stringify({ type: "Point", coordinates: inGridville(at) });
  const args = ["call", "travel_times", `from=${end([0, 0])}`, `to=${end([700, 900])}`, "--json"];
  const { stdout, stderr } = await inEmptyInstall(args, { OVERTURE_ROADS: roads });
  expect(JSON.parse(stdout).trips.features[0].properties.metres, stderr).toBeCloseTo(1600, -1);
});
