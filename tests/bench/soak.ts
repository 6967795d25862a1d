// First one user's turns are timed while others run away with queries and race their own deletes.
// Then 200 conversations join them on two processes, while one is killed every 30 s and Postgres
// restarts twice. Needs Linux, PostgreSQL's programs and the spatial extension.
// Run: npm run soak [-- seconds conversations bystander-seconds]
import { setTimeout as sleep } from "node:timers/promises";
import { newId } from "../../src/base/ids.ts";
import { createClient } from "../support/client.ts";
import { freePort, startCluster } from "../support/cluster.ts";
import { framesOf } from "../support/events.ts";
import { startProcess } from "../support/process.ts";
import { childrenOf, isAlive } from "../support/runaways.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { isolatedSettings } from "../support/settings.ts";
import { comesToRest, filesLeft, gauge, timeBystander } from "./soak/bystander.ts";
import { pick, race, runAway } from "./soak/hostile.ts";

const [SECONDS = 600, CONVERSATIONS = 200, BYSTANDER_SECONDS = 160] = process.argv
  .slice(2)
  .map(Number);
const KILL_EVERY_MS = 30_000;
const MAX_SLOWDOWN = 3;
const TURNS_PER_THREAD = 10;
const USERS = Array.from({ length: 10 }, (_, index) => `user${index}`);

const model = await startScriptedModel();
// Each turn stores its own marker and says it back, so any mix-up shows.
model.respondWith(({ messages }) => {
  model.requests.length = 0;
  // After a failed turn, its question and the new one arrive as one message.
  const marker = messages
    .findLast(({ role }) => role === "user")
    .content.match(/user\d-\w+(?![^<]*<\/context>)/g)
    .at(-1);
  if (messages.at(-1).role === "tool") return `Stored ${marker}`;
  return { calls: [{ name: "query", arguments: { sql: `SELECT '${marker}' AS marker` } }] };
});

const cluster = await startCluster();
const hosts = [];
for (const _ of [1, 2]) {
  const settings = await isolatedSettings("none");
  const env = {
    ...settings.env,
    ...model.env,
    PORT: await freePort(),
    DATABASE_URL: cluster.url,
    QUERY_TIMEOUT_SECONDS: "10",
    QUERY_MEMORY_MB: "512",
    AUTH_USERS: USERS.map((name) => `${name}:${name}`).join(),
  };
  hosts.push({ settings, env, process: await startProcess(env) });
}
const [survivor, victim] = hosts;

const clientOf = (user, host = pick(hosts)) =>
  createClient(host.process.url, { authorization: `Basic ${btoa(`${user}:${user}`)}` });

let endAt;
const threads = [];
const tally = { kills: 0, restarts: 0, resumed: 0, probes: 0, runaways: 0, tangles: 0, races: 0 };
const faults = { lost: 0, stuck: 0, exposed: 0, broken: 0, workers: 0, files: 0 };

/** Reads a run to its end as the page does: after a break, from any process and the last id. */
async function takeTurn(thread) {
  const turn = { marker: `${thread.user}-${newId().replace(/\d/g, "x")}`, runId: newId() };
  let lastId = "0";
  let response = clientOf(thread.user).thread(thread.id).start(turn.marker, { runId: turn.runId });
  for (let attempt = 0; attempt < 120; attempt++) {
    try {
      const opened = await response;
      if (!opened.ok) throw new Error(await opened.text());
      for await (const { id, event } of framesOf(opened)) {
        if (!id) continue;
        if (id === "1") thread.turns.push(turn);
        lastId = id;
        if (/^RUN_(FINISHED|ERROR)$/.test(event.type)) turn.ending = event.type;
      }
    } catch {
      // Refused or cut off: what counts is what had been acknowledged.
    }
    if (turn.ending || lastId === "0") return;
    await sleep(500);
    if (attempt === 0) tally.resumed++;
    const events = `/threads/${thread.id}/runs/${turn.runId}/events`;
    response = clientOf(thread.user).request(events, { headers: { "last-event-id": lastId } });
  }
  faults.stuck++;
}

async function probe(thread) {
  const intruder = clientOf(pick(USERS.filter((user) => user !== thread.user)));
  const path = pick(["", "/turns", "/map", "/values", "/state/rows_1"]);
  const response = await intruder.request(`/threads/${thread.id}${path}`).catch(() => undefined);
  await response?.body?.cancel();
  if (response?.status === 404) tally.probes++;
  if (response?.ok) faults.exposed++;
}

async function converse(index) {
  let thread;
  for (await sleep(Math.random() * 8000); Date.now() < endAt; await sleep(Math.random() * 8000)) {
    if (!thread || thread.turns.length === TURNS_PER_THREAD) {
      thread = { id: newId(), user: USERS[index % (USERS.length - 3)], turns: [] };
      threads.push(thread);
    }
    await takeTurn(thread);
    await probe(thread);
  }
}

/** Its workers must go with it. */
async function kill(host) {
  const workers = childrenOf(host.process.pid);
  await host.process.stop();
  const left = () => workers.filter(({ pid }) => isAlive(pid)).length;
  for (let attempt = 0; attempt < 50 && left() > 0; attempt++) await sleep(200);
  faults.workers += left();
}

/** Gives the hashes of what was stored and deleted again. */
async function harass(signal, host) {
  const [vandal, ...racers] = USERS.slice(-3);
  const [, ...deleted] = await Promise.all([
    runAway(() => clientOf(vandal, host), signal, tally),
    ...racers.map((user) => race(user, () => clientOf(user, host), signal, { tally, faults })),
  ]);
  return deleted.flatMap((hashes) => [...hashes]);
}

async function checkNothingLeft(deletedHashes) {
  if (!(await comesToRest(clientOf(USERS[0], survivor)))) faults.workers++;
  const left = filesLeft(survivor.env, deletedHashes);
  if (left.length > 0) console.error("Left on disk:", left.slice(0, 10));
  faults.files += left.length;
}

async function killRepeatedly() {
  for (let at = Date.now() + KILL_EVERY_MS; at < endAt; at += KILL_EVERY_MS) {
    await sleep(at - Date.now());
    await kill(victim);
    tally.kills++;
    // Starting fails while Postgres is down; a supervisor would try again too.
    for (let started; !started; ) {
      started = await startProcess(victim.env).catch(() => sleep(500));
      if (started) victim.process = started;
    }
  }
}

async function restartPostgres() {
  for (const mode of ["fast", "immediate"]) {
    await sleep((SECONDS * 1000) / 3 + 5000);
    await cluster.stop(mode);
    await cluster.start();
    tally.restarts++;
  }
}

async function sampleMemory() {
  const megabytes = [];
  while (Date.now() < endAt) {
    await sleep(SECONDS * 100);
    const bytes = await gauge(clientOf(USERS[0], survivor), "process_resident_memory_bytes");
    const workers = childrenOf(survivor.process.pid).reduce((sum, each) => sum + each.megabytes, 0);
    megabytes.push(`${Math.round(bytes / 1e6)}+${Math.round(workers)}`);
  }
  return megabytes;
}

async function audit({ id, user, turns }) {
  const thread = clientOf(user).thread(id);
  const [history, { messages }, values] = await Promise.all([
    thread.turns(),
    thread.read(),
    thread.values(),
  ]);
  for (const { marker, runId, ending } of turns) {
    const stored = history.find(({ checkpointId }) => checkpointId === runId);
    if (stored?.question !== marker) faults.lost++;
    if (ending !== "RUN_FINISHED") continue;
    const value = values.find(({ turn }) => turn === stored?.turn);
    const isWhole =
      stored?.status === "finished" &&
      messages.some(({ content }) => content === `Stored ${marker}`) &&
      (!value || (await thread.rows(value.name))[0].marker === marker);
    // A call that met the database while it was down fails in words, and stores nothing.
    const wasRefused = messages.some(({ error }) => error === "database_unavailable");
    if (isWhole && (value || wasRefused)) continue;
    faults.lost++;
    console.error(
      `Lost ${marker}:`,
      stored?.status,
      messages.filter(({ error }) => error),
    );
  }
  const others = JSON.stringify(messages)
    .match(/user\d(?=-)/g)
    ?.filter((name) => name !== user);
  faults.exposed += others?.length ?? 0;
  await thread.call("inspect_state", { key: "@state:rows" }).catch((error) => {
    if (!/unknown_handle/.test(error.message)) faults.stuck++;
  });
}

try {
  const deleted = [];
  const bystander = await timeBystander(
    USERS[0],
    clientOf(USERS[0], survivor),
    BYSTANDER_SECONDS,
    async (signal) => deleted.push(...(await harass(signal, survivor))),
  );
  const slowdown = bystander.harassed / bystander.quiet;
  await checkNothingLeft(new Set(deleted));

  endAt = Date.now() + SECONDS * 1000;
  const conversations = Array.from({ length: CONVERSATIONS }, (_, index) => converse(index));
  const [memory] = await Promise.all([
    sampleMemory(),
    killRepeatedly(),
    restartPostgres(),
    harass(AbortSignal.timeout(SECONDS * 1000)),
    ...conversations,
  ]);
  const used = threads.filter(({ turns }) => turns.length > 0);
  const queue = used.values();
  await Promise.all(
    Array.from({ length: 8 }, async () => {
      for (const thread of queue) await audit(thread);
    }),
  );
  await checkNothingLeft();
  await Promise.all(hosts.map(kill));
  const turns = used.flatMap((thread) => thread.turns);
  console.table({
    threads: used.length,
    "turns acknowledged": turns.length,
    "turns finished": turns.filter(({ ending }) => ending === "RUN_FINISHED").length,
    "streams resumed": tally.resumed,
    "processes killed": tally.kills,
    "Postgres restarts": tally.restarts,
    "runaway queries": tally.runaways,
    "tangled uploads": tally.tangles,
    "deletes that raced": tally.races,
    "reads by another user, refused": tally.probes,
    "acknowledged turns lost": faults.lost,
    "threads stuck": faults.stuck,
    "seen by the wrong user": faults.exposed,
    "races that gave a 500": faults.broken,
    "workers left behind": faults.workers,
    "files left behind": faults.files,
    "bystander's turns": bystander.turns,
    "their 95th percentile on a quiet server, ms": Math.round(bystander.quiet),
    "and beside runaways and races, ms": Math.round(bystander.harassed),
    "times slower": Number(slowdown.toFixed(2)),
  });
  console.log(
    `Resident MB of the process that is never killed + its workers, each tenth of the run: ${memory.join(" ")}`,
  );
  console.log(survivor.process.output.stderr.slice(0, 3000));
  process.exitCode = Object.values(faults).some(Boolean) || slowdown > MAX_SLOWDOWN ? 1 : 0;
} finally {
  await Promise.all(hosts.map((host) => host.process.stop()));
  await Promise.all([
    cluster.remove(),
    model.close(),
    ...hosts.map((host) => host.settings.remove()),
  ]);
}
