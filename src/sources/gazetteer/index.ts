import type { Config } from "../../config/index.ts";
import type { Engine } from "../../duckdb/engine.ts";

export interface Gazetteer {
  close(): Promise<void>;
}

export function createGazetteer(_services: { config: Config; engine: Engine }): Gazetteer {
  return { close: async () => {} };
}
