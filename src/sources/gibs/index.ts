import type { Log } from "../../base/log.ts";
import type { Config } from "../../config/index.ts";

export interface Gibs {
  close(): Promise<void>;
}

export function createGibs(_services: { config: Config; log: Log }): Gibs {
  return { close: async () => {} };
}
