import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { wkbToGeojson } from "hyparquet/src/wkb.js";
import type { Path } from "../../geometry/shapes.ts";
import { findAreas } from "../../routing/areas.ts";
import type { Coverage } from "../../routing/frontier.ts";
import type { AreaJob, TripJob } from "../../routing/jobs.ts";
import type { Traveller } from "../../routing/modes.ts";
import { buildNetwork, type Network } from "../../routing/network.ts";
import { regionAround } from "../../routing/region.ts";
import type { Segment } from "../../routing/segment.ts";
import { findTrips } from "../../routing/trips.ts";
import type { Bbox } from "../../wire/values.ts";
import { writeAreas, writeTrips } from "./results.ts";

export { spanOfTrips } from "../../routing/region.ts";

/** Done, then total. It is shared with the thread that waits. */
export type Tally = Int32Array;

export interface Task<Job> {
  network: Network;
  job: Job;
  coverage: Coverage;
  /** Where the rows go. */
  file: string;
  tally: Tally;
}

export const region = (task: { boxes: Bbox[]; meters: number }) =>
  regionAround(task.boxes, task.meters);

/** `file` has a segment on each line, as JSON, with its WKB in hexadecimal. */
export function build(task: {
  file: string;
  traveller: Traveller;
  tally: Tally;
}): Promise<Network> {
  return buildNetwork(segmentsIn(task.file, task.tally), task.traveller);
}

async function* segmentsIn(file: string, tally: Tally): AsyncGenerator<Segment> {
  for await (const line of createInterface({ input: createReadStream(file) })) {
    const segment = JSON.parse(line);
    const { buffer, byteOffset, length } = Buffer.from(segment.wkb, "hex");
    const shape = wkbToGeojson({ view: new DataView(buffer, byteOffset, length), offset: 0 });
    Atomics.add(tally, 0, 1);
    if (shape.type !== "LineString") continue;
    segment.path = shape.coordinates as unknown as Path;
    yield segment;
  }
}

export function areas({ network, job, coverage, file, tally }: Task<AreaJob>) {
  const { areas, ...rest } = findAreas(network, job, coverage, (...done) => tally.set(done));
  writeAreas(file, areas, rest.gaps);
  return rest;
}

export function trips({ network, job, coverage, file, tally }: Task<TripJob>) {
  const { trips, ...rest } = findTrips(network, job, coverage, (...done) => tally.set(done));
  writeTrips(file, trips, rest.fromGaps, rest.toGaps);
  return rest;
}
