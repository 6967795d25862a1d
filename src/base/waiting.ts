import { setTimeout as sleep } from "node:timers/promises";
import { count } from "./text.ts";

/** A limit by the minute clears within this. Past it, the user is better told than kept waiting. */
export const MAX_WAIT_MS = 65_000;
/** A shorter wait is over before it could be read about. */
const NOTICEABLE_MS = 1000;

/** Hears a sentence as a wait begins. What it returns is called when the wait ends. */
export type WaitListener = (notice: string) => () => void;

/** Whoever can stop some work is who waits for it, so listeners travel with its signal. */
const listeners = new WeakMap<AbortSignal, Set<WaitListener>>();

/** Tells `listener` of each wait in the work that `signal` stops. */
export function watchWaits(signal: AbortSignal, listener: WaitListener): void {
  listeners.set(signal, (listeners.get(signal) ?? new Set()).add(listener));
}

/** For work that has a signal of its own, but is done for the holder of `outer`. */
export function shareWaits(own: AbortSignal, outer: AbortSignal | undefined): void {
  for (const listener of (outer && listeners.get(outer)) ?? []) watchWaits(own, listener);
}

/** Aborts when either does. Use it in place of `AbortSignal.any`, which would drop the listeners. */
export function eitherSignal(own: AbortSignal, outer: AbortSignal | undefined): AbortSignal {
  const joined = AbortSignal.any(outer ? [outer, own] : [own]);
  shareWaits(joined, outer);
  return joined;
}

/** Waits before asking `service` again. */
export async function waitFor(service: string, ms: number, signal?: AbortSignal): Promise<void> {
  const notice = `${service} is busy. Trying again in ${describeWait(ms)}.`;
  const told = (ms >= NOTICEABLE_MS && signal && listeners.get(signal)) || [];
  const ends = [...told].map((listener) => listener(notice));
  try {
    await sleep(ms, undefined, { signal });
  } finally {
    for (const end of ends) end();
  }
}

/** Rounded up, so that whoever heeds it is not early. */
export function describeWait(ms: number): string {
  const seconds = Math.ceil(ms / 1000);
  if (seconds < 120) return count(seconds, "second");
  const minutes = Math.ceil(seconds / 60);
  return minutes < 120 ? count(minutes, "minute") : count(Math.ceil(minutes / 60), "hour");
}

/** The wait that `Retry-After` asks for. A date is read by the server's clock, as ours may be off. */
export function retryAfterMs(headers: Headers): number | undefined {
  const given = headers.get("retry-after") ?? "";
  const now = Date.parse(headers.get("date") ?? "") || Date.now();
  const ms = /^[\d.]+$/.test(given) ? Number(given) * 1000 : Date.parse(given) - now;
  return ms > 0 ? ms : undefined;
}
