import type { Job } from "../../duckdb/parquet.ts";
import type { AreaJob, Gaps, TripJob } from "../../routing/jobs.ts";
import type { Mode, Traveller } from "../../routing/modes.ts";
import type { Source } from "../../wire/values.ts";

export interface RouterCall extends Required<Job> {
  progress(done: number, total: number): void;
}

export interface Routed {
  /** Parquet, as `results.ts` writes it. */
  file: string;
  source: Source;
  /** The speeds, and what is not modelled. */
  method: string;
  doubts: string[];
}

/** Our own routing, or a Valhalla server. */
export interface Router {
  /** Refuses an area that `areas` would, before any work is done towards it. */
  checkMinutes(minutes: number, mode: Mode): void;
  areas(job: AreaJob, traveller: Traveller, call: RouterCall): Promise<Routed & { gaps: Gaps }>;
  trips(
    job: TripJob,
    traveller: Traveller,
    call: RouterCall,
  ): Promise<Routed & { fromGaps: Gaps; toGaps: Gaps }>;
}
