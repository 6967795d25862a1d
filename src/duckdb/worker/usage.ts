import { readdirSync } from "node:fs";
import { constants, setPriority } from "node:os";

/** Allocators keep what was freed, so a worker that has grown past this gives way to a new one. */
const MAX_IDLE_MB = 512;
/** Of the processor's time, not the clock's: on a busy machine, light work is slow too. */
const HEAVY_MICROSECONDS = 1_000_000;

const residentMb = () => process.memoryUsage.rss() / 2 ** 20;

/** What a task that starts now has used. */
export function measureUsage(limitMb: number): { isOverMemory(): boolean; isHeavy(): boolean } {
  // DuckDB spills at its limit, but counts neither all of its own memory nor Node's.
  const ceiling = residentMb() + limitMb * 1.125 + 128;
  const before = process.cpuUsage();
  return {
    isOverMemory: () => residentMb() > ceiling,
    isHeavy() {
      const { user, system } = process.cpuUsage(before);
      return user + system > HEAVY_MICROSECONDS;
    },
  };
}

export function lowerPriority(): void {
  try {
    // On Linux each thread has a priority of its own.
    for (const thread of process.platform === "linux" ? readdirSync("/proc/self/task") : [0]) {
      setPriority(Number(thread), constants.priority.PRIORITY_BELOW_NORMAL);
    }
  } catch {
    // The system does not allow it, and the work goes on as it was.
  }
}

export function isSpent(): boolean {
  return residentMb() > MAX_IDLE_MB;
}
