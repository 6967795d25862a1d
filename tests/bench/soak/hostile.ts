// What a careless or hostile user does to a server, for as long as `signal` lets them.
import { setTimeout as sleep } from "node:timers/promises";
import { newId } from "../../../src/base/ids.ts";
import { readFrames } from "../../support/events.ts";
import { tangledPolygon, UNCOUNTED, UNINTERRUPTIBLE } from "../../support/runaways.ts";

const ENDLESS = "SELECT sum(a.range * b.range) FROM range(100000000) a, range(100000000) b";
const RUNAWAYS_AT_ONCE = 5;
/** Several users have a thread of each of these ids, over and over. */
const SHARED_IDS = ["demo", "test"];

export const pick = (items) => items[Math.floor(Math.random() * items.length)];

function upload(client, id, name, content, init = {}) {
  const body = new FormData();
  body.set("file", new Blob([content]), name);
  return client.request(`/threads/${id}/files`, { method: "POST", body, ...init });
}

/** A request that a killed process cut off has no status. */
const statusOf = (request) =>
  request
    .then(
      async (response) => ({ status: response.status, text: await response.text() }),
      () => ({}),
    )
    .catch(() => ({}));

/** Each ends by its deadline or memory limit, or is stopped: some at random, the rest at the end. */
export async function runAway(clientOf, signal, tally) {
  async function once() {
    const client = clientOf();
    const patience = Math.random() < 0.3 ? Math.random() * 4000 : 600_000;
    const over = new AbortController();
    const impatient = sleep(patience, undefined, {
      signal: AbortSignal.any([signal, over.signal]),
    }).catch(() => {});
    const id = newId();
    const sql = pick([UNINTERRUPTIBLE, UNINTERRUPTIBLE, UNCOUNTED, ENDLESS, undefined, undefined]);
    try {
      if (sql) {
        tally.runaways++;
        const stream = await client.thread(id).start(`/query sql="${sql}"`, { runId: id });
        const cancel = () => client.request(`/threads/${id}/runs/${id}/cancel`, { method: "POST" });
        void impatient.then(() => statusOf(cancel()));
        await readFrames(stream);
      } else {
        void impatient.then(() => over.abort());
        const shape = tangledPolygon(1000, ++tally.tangles);
        await statusOf(upload(client, id, "tangle.geojson", shape, { signal: over.signal }));
      }
    } catch {
      await sleep(500);
    } finally {
      over.abort();
    }
  }
  await Promise.all(
    Array.from({ length: RUNAWAYS_AT_ONCE }, async () => {
      while (!signal.aborted) await once();
    }),
  );
}

/**
 * Deletes a thread in the middle of an upload, a branch and a run, while other users do the same
 * under the same id. Gives the hashes of what was stored, all of which it has deleted again.
 */
export async function race(user, clientOf, signal, { tally, faults }) {
  const hashes = new Set();
  const rows = (count) => {
    const marker = `${user}-${newId().replace(/\d/g, "x")}`;
    const lines = Array.from({ length: count }, (_, n) => `${marker},${n % 90},${n % 80}`);
    return `marker,lon,lat\n${lines.join("\n")}`;
  };
  const ask = async (path, init) => {
    const reply = await statusOf(clientOf().request(path, init));
    if (reply.status === 500) fault("broken", `${path} gave 500`);
    return reply;
  };
  const fault = (kind, what) => {
    faults[kind]++;
    console.error(`${user}: ${what}`);
  };

  /** Everything in it must be this user's, and readable. */
  async function inspect(id) {
    const listed = await ask(`/threads/${id}/values`);
    if (listed.status !== 200) return undefined;
    const { values } = JSON.parse(listed.text);
    const texts = [(await ask(`/threads/${id}`)).text];
    for (const { name, hash, originalHash } of values) {
      for (const held of [hash, originalHash]) if (held) hashes.add(held);
      const read = await ask(`/threads/${id}/state/${name}?limit=1`);
      if (read.status === 404 || read.status === 410) fault("lost", `${id} has lost ${name}`);
      texts.push(read.text);
    }
    const others = texts
      .join()
      .match(/user\d(?=-)/g)
      ?.filter((name) => name !== user);
    if (others?.length) fault("exposed", `${id} holds rows of ${others[0]}`);
    return values;
  }
  async function remove(id) {
    while (![204, 404].includes((await ask(`/threads/${id}`, { method: "DELETE" })).status)) {
      await sleep(500);
    }
  }

  while (!signal.aborted) {
    const id = pick(SHARED_IDS);
    const say = (sql) => statusOf(clientOf().thread(id).start(`/query sql="${sql}"`));
    await statusOf(upload(clientOf(), id, "first.csv", rows(3)));
    await say("FROM first");
    await ask(`/threads/${id}/values/first/tiles/0/0/0`);
    const before = await inspect(id);
    const soon = (work) => sleep(Math.random() * 150).then(work);
    const [uploaded, branched, ran] = await Promise.all([
      soon(() => statusOf(upload(clientOf(), id, "second.csv", rows(5000)))),
      soon(() => ask(`/threads/${id}/branches`, { json: { turns: 1 } })),
      soon(() => say("SELECT marker FROM first")),
      soon(() => remove(id)),
    ]);
    if ([uploaded, ran].some(({ status }) => status === 500)) fault("broken", `${id} gave 500`);
    if (branched.status === 200) {
      const { threadId } = JSON.parse(branched.text);
      const copied = await inspect(threadId);
      const isWhole = (before ?? []).every(({ name }) =>
        copied?.some((value) => value.name === name),
      );
      // The run that came after the delete is the first turn of a new thread, which has no `first`.
      const isOfNewThread = branched.text.includes("SELECT marker");
      if (copied && before?.length === 2 && !isWhole && !isOfNewThread)
        fault("lost", "a branch is not whole");
      await remove(threadId);
    }
    // An upload or a run that came after the delete has made the thread anew.
    await inspect(id);
    await remove(id);
    tally.races++;
    await sleep(Math.random() * 4000, undefined, { signal }).catch(() => {});
  }
  return hashes;
}
