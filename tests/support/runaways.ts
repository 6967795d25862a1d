import { readdirSync, readFileSync } from "node:fs";

/** Minutes inside one function call, which DuckDB cannot interrupt. It needs the spatial extension. */
export const UNINTERRUPTIBLE =
  "SELECT ST_NPoints(ST_Node(ST_MakeLine(list(ST_Point(hash(range) % 9973, hash(-range) % 9967))))) AS n FROM range(6000)";

/** Eight gigabytes in one list, which DuckDB does not count. */
export const UNCOUNTED =
  "SELECT count(*) AS n FROM (SELECT unnest(generate_series(1, 1e9::BIGINT)))";

/** A polygon whose random corners cross each other some 100,000 times for each 1,000. */
export function tangledPolygon(corners = 1000, seed = 1) {
  let state = seed;
  const random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return Number((state / 2_147_483_647).toFixed(5));
  };
  const ring = Array.from({ length: corners }, () => [random(), random()]);
  const geometry = { type: "Polygon", coordinates: [[...ring, ring[0]]] };
  return JSON.stringify({ type: "Feature", properties: { seed }, geometry });
}

/** The living processes that `pid` started, on Linux: `{pid, megabytes, peakMegabytes}`. */
export function childrenOf(pid) {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map(processFacts)
    .filter((facts) => facts?.parent === pid);
}

export const isAlive = (pid) => processFacts(pid) !== undefined;

function processFacts(pid) {
  let status;
  try {
    status = readFileSync(`/proc/${pid}/status`, "utf8");
  } catch {
    return undefined;
  }
  const number = (name) => Number(status.match(new RegExp(`^${name}:\\s+(\\d+)`, "m"))?.[1] ?? 0);
  if (/^State:\s+Z/m.test(status)) return undefined;
  return {
    pid: Number(pid),
    parent: number("PPid"),
    megabytes: number("VmRSS") / 1024,
    peakMegabytes: number("VmHWM") / 1024,
  };
}
