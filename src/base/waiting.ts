import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { count } from "./text.ts";

/** A limit by the minute clears within this. Past it, the user is better told than kept waiting. */
export const MAX_WAIT_MS = 65_000;
/** A shorter wait is over before it could be read about. */
const NOTICEABLE_MS = 1000;

/** Hears a sentence as a wait begins. What it returns is called when the wait ends. */
export type WaitListener = (notice: string) => () => void;

const listeners = new AsyncLocalStorage<WaitListener>();

/** Runs `work`, and tells `listener` of each wait inside it, however deep. */
export function watchWaits<Result>(listener: WaitListener, work: () => Result): Result {
  return listeners.run(listener, work);
}

/** Waits before asking `service` again. */
export async function waitFor(service: string, ms: number, signal?: AbortSignal): Promise<void> {
  const notice = `${service} is busy. Trying again in ${describeWait(ms)}.`;
  const end = ms >= NOTICEABLE_MS ? listeners.getStore()?.(notice) : undefined;
  try {
    await sleep(ms, undefined, { signal });
  } finally {
    end?.();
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
