// One user's answer streams while another imports, queries, or makes a mosaic.

import { rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { naipScene, utmBox } from "../support/cog-fixtures.ts";
import { startFakeStac } from "../support/fake-stac.ts";
import { startLoopback } from "../support/loopback.ts";
import { duck } from "../support/overture-files.ts";
import { chatCompletions } from "../support/scripted-model.ts";
import { temporaryFolder } from "../support/storage.ts";
import { rounded } from "./turns/measure.ts";
import { startPlumbline } from "./turns/plumbline.ts";

const TOKEN_MS = 20;
const IDLE_MS = 3000;
const UTM_ZONE = 26911;
const SCENE_METERS = 1200;

const tiles = (east, north, across = 1) => {
  const [x, y] = [450_000 + east * SCENE_METERS, 3_750_000 + north * SCENE_METERS];
  return [x, y, x + across * SCENE_METERS, y + across * SCENE_METERS];
};

/** Writes a word every `TOKEN_MS`, for as long as `isTalking` holds. */
async function startSteadyModel() {
  const { opening, closing } = chatCompletions.frames({ chunks: ["and "], calls: [] }, {});
  const bytes = (frames) => Buffer.from(frames.map(chatCompletions.encode).join(""));
  async function* talk() {
    while (model.isTalking) yield await sleep(TOKEN_MS, bytes(opening));
    yield bytes(closing);
  }
  const server = await startLoopback(({ url }) =>
    chatCompletions.path.test(url)
      ? new Response(ReadableStream.from(talk()))
      : new Response(null, { status: 404 }),
  );
  const model = { ...server, isTalking: false };
  return model;
}

/** Each reading covers the time since the one before. */
async function loopDelay(server) {
  const text = await (await server.request("/metrics")).text();
  return 1000 * /^nodejs_eventloop_lag_p99_seconds (\S+)/m.exec(text)[1];
}

async function streamDuring(server, model, work) {
  model.isTalking = true;
  const response = await server.thread().start("Keep talking.");
  const arrivals = [];
  const read = response.body.pipeTo(
    new WritableStream({ write: () => void arrivals.push(performance.now()) }),
  );
  await sleep(10 * TOKEN_MS);
  await loopDelay(server);
  const from = arrivals.length;
  const started = performance.now();
  await work();
  const seconds = (performance.now() - started) / 1000;
  const during = arrivals.slice(from);
  const delay = await loopDelay(server);
  model.isTalking = false;
  await read;
  const gaps = during.slice(1).map((at, index) => at - during[index]);
  return { seconds, delay, longestGap: Math.max(...gaps) };
}

async function measure(server, model, csv) {
  const thread = server.thread();
  await thread.upload("area.geojson", JSON.stringify(utmBox(UTM_ZONE, tiles(0, 0, 2))));
  await streamDuring(server, model, () => sleep(IDLE_MS));
  const works = {
    Nothing: () => sleep(IDLE_MS),
    "Importing a million points from CSV": () => thread.upload(csv),
    "A query that buffers 200,000 of them": () =>
      thread.call("query", {
        sql: "SELECT id, ST_Buffer(ST_Transform(geometry, 'EPSG:4326', 'EPSG:4326'), 0.01) AS geometry FROM points WHERE id < 200000",
      }),
    "A mosaic of four NAIP scenes": () =>
      thread.call("fetch_naip_image", {
        area: "@state:area",
        start_date: "2020-01-01",
        end_date: "2020-12-31",
      }),
  };
  const results = [];
  for (const [name, work] of Object.entries(works))
    results.push({ name, ...(await streamDuring(server, model, work)) });
  return results.map(({ name, seconds, delay, longestGap }) => ({
    Meanwhile: name,
    Seconds: rounded(seconds),
    "Loop delay, p99, ms": rounded(delay),
    "÷ idle": rounded(delay / results[0].delay),
    "Longest wait for a token, ms": Math.round(longestGap),
  }));
}

export async function benchmarkResponsiveness() {
  const [model, stac, folder] = [
    await startSteadyModel(),
    await startFakeStac(),
    temporaryFolder(),
  ];
  const csv = join(folder, "points.csv");
  await duck(`COPY (SELECT range AS id, 'kind ' || range % 7 AS kind,
    34 + range * 0.5698403 % 1 * 7 AS latitude, -115 + range * 0.754877 % 1 * 32 AS longitude
    FROM range(1000000)) TO '${csv}'`);
  for (const at of [0, 1, 2, 3]) {
    const grid = { epsg: UTM_ZONE, box: tiles(at % 2, at >> 1), metres: 1, tileSize: 512 };
    const scene = { id: `scene-${at}`, date: "2020-05-14", ...grid };
    stac.addNaip(naipScene(scene, (x, y) => [x % 251, y % 241, (x * y) % 239, 200]));
  }
  const server = await startPlumbline({ model }, stac.env);
  try {
    return await measure(server, model, csv);
  } finally {
    model.isTalking = false;
    await Promise.all([
      server.stop(),
      model.close(),
      stac.close(),
      rm(folder, { recursive: true }),
    ]);
  }
}
