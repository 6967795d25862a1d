import type { Log } from "../base/log.ts";
import type { Config } from "../config/index.ts";
import type { Engine } from "../duckdb/engine.ts";
import type { Models } from "../models/index.ts";
import type { Catalog } from "../sources/catalog/index.ts";
import type { Gazetteer } from "../sources/gazetteer/index.ts";
import type { Gibs } from "../sources/gibs/index.ts";
import type { Overture } from "../sources/overture/index.ts";

/** What our own toolsets are built from. */
export interface ToolServices {
  config: Config;
  log: Log;
  engine: Engine;
  models: Models;
  overture: Overture;
  gazetteer: Gazetteer;
  catalog: Catalog;
  gibs: Gibs;
}
