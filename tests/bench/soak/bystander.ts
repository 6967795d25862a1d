import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { newId } from "../../../src/base/ids.ts";

const ROUNDS = 4;
const PAUSE_MS = 200;

export async function gauge(client, name) {
  const text = await (await client.request("/metrics")).text();
  return Number(text.match(new RegExp(`^${name} (\\d+)`, "m"))[1]);
}

/** Whether the workers come to rest within ten seconds. */
export async function comesToRest(client) {
  for (let attempt = 0; attempt < 50; attempt++, await sleep(200)) {
    if ((await gauge(client, "plumbline_workers_busy")) === 0) return true;
  }
  return false;
}

/**
 * One user's turns on a quiet server and under `harass`, by turns, so that whatever else the machine
 * does falls on both. Gives the 95th percentile of each, in milliseconds.
 */
export async function timeBystander(user, client, seconds, harass) {
  async function takeTurns(times) {
    for (
      const end = Date.now() + (seconds * 500) / ROUNDS;
      Date.now() < end;
      await sleep(PAUSE_MS)
    ) {
      const marker = `${user}-${newId().replace(/\d/g, "x")}`;
      const started = performance.now();
      const stream = await (await client.thread().start(marker)).text();
      times.push(performance.now() - started);
      if (!stream.includes("@state:rows_1"))
        throw new Error(`A bystander's turn failed: ${stream}`);
    }
  }
  const [quiet, harassed] = [[], []];
  await takeTurns([]);
  for (let round = 0; round < ROUNDS; round++) {
    await takeTurns(quiet);
    const enough = new AbortController();
    await Promise.all([harass(enough.signal), takeTurns(harassed).finally(() => enough.abort())]);
    await comesToRest(client);
  }
  const slowest = (times) => times.sort((a, b) => a - b)[Math.floor(times.length * 0.95)];
  return { quiet: slowest(quiet), harassed: slowest(harassed), turns: harassed.length };
}

/** Files of work that is over, and cached files of content that was deleted. */
export function filesLeft({ DATA_DIR }, deletedHashes = new Set()) {
  return readdirSync(DATA_DIR, { recursive: true }).filter(
    (path) =>
      path.startsWith(join("cache", "scratch", "/")) ||
      deletedHashes.has(path.match(/[0-9a-f]{64}/)?.[0]),
  );
}
