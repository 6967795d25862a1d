import { LRUCache } from "lru-cache";
import { Problem } from "../../base/problem.ts";
import { count } from "../../base/text.ts";
import { literal } from "../../duckdb/sql.ts";
import { splitAtDateLine } from "../../geometry/boxes.ts";
import type { Coverage } from "../../routing/frontier.ts";
import { MODES, type Traveller } from "../../routing/modes.ts";
import type { Network } from "../../routing/network.ts";
import { grown } from "../../routing/region.ts";
import type { Bbox, Source } from "../../wire/values.ts";
import type { Overture } from "../overture/index.ts";
import { routingWorkers, withTally } from "./pool.ts";
import type { RouterCall } from "./router.ts";

/** What a worker has the memory to build. */
const MAX_SEGMENTS = 1_000_000;
/** An extract may hold only the roads that are wholly inside it, and so lack some near its edge. */
const EXTRACT_RIM_METERS = 200;
const KEPT_BYTES = 400e6;
const KEPT_MS = 10 * 60_000;

const RULES = [
  "connectors",
  "access_restrictions",
  "speed_limits",
  "prohibited_transitions",
  "road_flags",
];

export interface Loaded {
  network: Network;
  coverage: Coverage;
  source: Source;
}

export const pastOurLimit = (detail: string) =>
  new Problem(
    "too_large",
    `${detail} Ask for less, or set ROUTER_URL to a Valhalla server, which goes further.`,
  );

/** Gives the network of all roads that meet some boxes. The latest are kept, for the next question. */
export function createNetworks(overture: Overture) {
  const kept = new LRUCache<string, Network>({
    maxSize: KEPT_BYTES,
    sizeCalculation: bytesOf,
    ttl: KEPT_MS,
    ttlAutopurge: true,
  });

  return async (boxes: Bbox[], traveller: Traveller, call: RouterCall): Promise<Loaded> => {
    const { signal, progress } = call;
    const { sql, source, extent } = await overture
      .select("road_network", boxes.flatMap(splitAtDateLine), { signal, progress })
      .catch((error) => {
        if (!(error instanceof Problem) || error.kind !== "too_large") throw error;
        throw pastOurLimit("That needs more of Overture's roads than are fetched at once.");
      });
    const key = JSON.stringify([sql, traveller]);
    const network = kept.get(key) ?? (await build(sql, traveller, call));
    kept.set(key, network);
    const extract = extent && [grown(extent, -EXTRACT_RIM_METERS)];
    return { network, coverage: { fetched: boxes, extract }, source };
  };
}

async function build(roads: string, traveller: Traveller, call: RouterCall): Promise<Network> {
  const { engine, scratch, signal } = call;
  const closed = MODES[traveller.mode].closed.map(literal);
  const usable = `FROM ${roads} WHERE geometry IS NOT NULL
    AND (access_restrictions IS NOT NULL OR coalesce(class NOT IN (${closed}), true))`;
  const [{ segments } = { segments: 0 }] = await engine.rows<{ segments: number }>(
    `SELECT count(*) AS segments ${usable}`,
    { signal },
  );
  if (segments > MAX_SEGMENTS)
    throw pastOurLimit(
      `That needs ${count(segments, "road segment")}, and the limit is ${count(MAX_SEGMENTS, "segment")}.`,
    );
  const file = await scratch("ndjson");
  // In one order, so that equally quick routes are chosen between in the same way every time.
  await engine.run(
    `COPY (SELECT id, class, ${RULES.map((name) => `${name}::JSON AS ${name}`)}, hex(ST_AsWKB(geometry)) AS wkb
       ${usable} ORDER BY id) TO ${literal(file)} (FORMAT json)`,
    { signal },
  );
  const work = (tally: Int32Array) =>
    routingWorkers.run("build", { file, traveller, tally }, { signal });
  return withTally(call, work, segments);
}

function bytesOf({ streets, forward, backward, index }: Network): number {
  const arrays = [streets, forward, backward].flatMap(Object.values).filter(ArrayBuffer.isView);
  return arrays.reduce((bytes, { byteLength }) => bytes + byteLength, index?.byteLength ?? 1);
}
