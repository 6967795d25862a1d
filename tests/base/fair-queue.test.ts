import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { asUser, FairQueue } from "../../src/base/fair-queue.ts";

const SLOW_MS = 1000;

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** Four slots, and jobs that start over when evicted. `running` is in the order of starting. */
function office() {
  const queue = new FairQueue(4);
  const running = [];
  const ended = [];
  function submit(name, ms = Infinity) {
    void asUser(name[0], async () => {
      for (let slow = false; ; slow = true) {
        let end;
        const outcome = new Promise((resolve) => {
          end = resolve;
        });
        const { markSlow, release } = await queue.acquire({ slow, evict: () => end("evicted") });
        const slowing = setTimeout(markSlow, SLOW_MS);
        running.push(name);
        if (ms < Infinity) setTimeout(end, ms);
        const isEvicted = await outcome;
        running.splice(running.indexOf(name), 1);
        clearTimeout(slowing);
        release();
        if (!isEvicted) return ended.push(name);
      }
    });
  }
  return { queue, running, ended, submit };
}

test("one user never holds the last slot, and another gets it at once", async () => {
  const { running, submit } = office();
  for (const name of ["a1", "a2", "a3", "a4", "a5"]) submit(name);
  await vi.advanceTimersByTimeAsync(0);
  expect(running).toEqual(["a1", "a2", "a3"]);
  submit("b1");
  await vi.advanceTimersByTimeAsync(0);
  expect(running).toEqual(["a1", "a2", "a3", "b1"]);
});

test("whoever holds fewest goes first", async () => {
  const { running, submit } = office();
  submit("a1");
  submit("a2", 10);
  submit("b1", 10);
  submit("c1", 10);
  submit("a3");
  submit("d1");
  await vi.advanceTimersByTimeAsync(10);
  expect(running).toEqual(["a1", "d1", "a3"]);
});

test.each([
  ["its own user's", ["a1", "a2", "a3", "a4", "a5"], "a9"],
  ["four other users'", ["a1", "b1", "c1", "d1"], "e1"],
])("quick work gets past %s runaways", async (_, runaways, quick) => {
  const { running, ended, submit } = office();
  for (const name of runaways) submit(name);
  await vi.advanceTimersByTimeAsync(5 * SLOW_MS);
  submit(quick, 10);
  await vi.advanceTimersByTimeAsync(10);
  expect(ended).toEqual([quick]);
  expect(running[0]).toBe("a1");
});

test("slow work gives way once another user has any, and not before", async () => {
  const { queue, submit } = office();
  const giveWay = vi.fn();
  (await asUser("a", () => queue.acquire({ giveWay }))).markSlow();
  submit("a2");
  await vi.advanceTimersByTimeAsync(2 * SLOW_MS);
  expect(giveWay).not.toHaveBeenCalled();
  submit("b1");
  expect(giveWay).toHaveBeenCalled();
});

test("work that leaves the queue takes no slot", async () => {
  const { queue, submit } = office();
  for (const name of ["a1", "b1", "c1", "d1"]) submit(name, 10);
  const stop = new AbortController();
  const waiting = queue.acquire({ signal: stop.signal });
  stop.abort(new Error("Stopped"));
  await expect(waiting).rejects.toThrow("Stopped");
  expect(queue.waiting).toBe(0);
});

test("all work ends, whatever the mix", async () => {
  const job = fc.tuple(
    fc.constantFrom(..."abcde"),
    fc.constantFrom(5, 900, 3000, 20_000),
    fc.nat(1500),
  );
  const property = fc.asyncProperty(fc.array(job, { maxLength: 25 }), async (jobs) => {
    const { running, ended, submit } = office();
    for (const [index, [user, ms, gap]] of jobs.entries()) {
      submit(`${user}${index}`, ms);
      await vi.advanceTimersByTimeAsync(gap);
      expect(running.length).toBeLessThanOrEqual(4);
      if (running.length === 4)
        expect(new Set(running.map(([user]) => user)).size).toBeGreaterThan(1);
    }
    await vi.runAllTimersAsync();
    expect(ended).toHaveLength(jobs.length);
  });
  await fc.assert(property, { seed: 15, numRuns: 60 });
});
