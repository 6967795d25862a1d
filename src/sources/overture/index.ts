import type { Log } from "../../base/log.ts";
import type { Config } from "../../config/index.ts";
import type { Engine } from "../../duckdb/engine.ts";
import type { Capability } from "../../wire/health.ts";

export interface Overture {
  /** Where places come from, or how to get some. Answers at once and never throws. */
  status(): Promise<Capability>;
  close(): Promise<void>;
}

export function createOverture(_services: { config: Config; log: Log; engine: Engine }): Overture {
  return { status: async () => ({ available: false, detail: "" }), close: async () => {} };
}
