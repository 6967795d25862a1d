import { readFileSync } from "node:fs";
import pRetry from "p-retry";
import { newId } from "../../../src/base/ids.ts";

/** The text of a process's file under /proc, or none if it has just ended. */
function proc(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}

export const sum = (figures) => figures.reduce((total, figure) => total + figure, 0);
export const median = (figures) => figures.toSorted((a, b) => a - b)[figures.length >> 1];
export const rounded = (figure) => Number(figure.toPrecision(3));

/** User and system time so far, with that of children that have ended. A tick is 10 ms. */
export function cpuMilliseconds(pids) {
  return 10 * sum(pids.flatMap((pid) => proc(pid, "stat").split(" ").slice(13, 17).map(Number)));
}

/** Proportional set size, which counts a page that processes share only once. */
export function megabytes(pids) {
  const kilobytes = (pid) => Number(/^Pss:\s*(\d+)/m.exec(proc(pid, "smaps_rollup"))?.[1] ?? 0);
  return sum(pids.map(kilobytes)) / 1000;
}

/** The milliseconds from sending a question to the end of its stream. */
export async function timeTurn(server, threadId, content) {
  const started = performance.now();
  const messages = [{ id: newId(), role: "user", content }];
  const send = async () => {
    const response = await server.request("/runs", { json: { threadId, messages } });
    const text = await response.text();
    // The baseline frees a thread a moment after its stream has ended.
    if (text.includes('"run_in_progress"')) throw new Error(text);
    return text;
  };
  const stream = await pRetry(send, { retries: 100, factor: 1, minTimeout: 20 });
  const milliseconds = performance.now() - started;
  if (!stream.includes('"RUN_FINISHED"') || !/There are \d+ cafes/.test(stream))
    throw new Error(`A turn went wrong: ${stream.slice(-3000)}`);
  return milliseconds;
}
