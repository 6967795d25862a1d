import type { Config } from "../../config/index.ts";
import type { Engine } from "../../duckdb/engine.ts";
import type { Sandbox } from "../../duckdb/sandbox.ts";
import { CachedFiles } from "../cached-files.ts";
import { BUILT_IN, type BuiltInName } from "../gazetteer/catalog.ts";
import type { Gazetteer } from "../gazetteer/index.ts";
import type { Overture } from "../overture/index.ts";
import { OVERTURE_TABLES } from "../overture/tables.ts";
import { withWaters } from "../overture/waters.ts";
import { declaredPaths, declaredSources } from "./declared.ts";
import { BUILT_IN_EXAMPLES, OVERTURE_EXAMPLES } from "./examples.ts";
import type { CatalogSource } from "./source.ts";

/** The tables that SQL can name besides a thread's own, and the closed box in which it runs. */
export interface Catalog {
  sources: CatalogSource[];
  sandbox: Sandbox;
  close(): Promise<void>;
}

interface CatalogServices {
  config: Config;
  engine: Engine;
  gazetteer: Gazetteer;
  overture: Overture;
}

type OvertureType = keyof typeof OVERTURE_EXAMPLES;

export function createCatalog({ config, engine, gazetteer, overture }: CatalogServices): Catalog {
  const cache = new CachedFiles();
  const sandbox = engine.sandbox(declaredPaths(config));
  const all = [
    ...(Object.keys(OVERTURE_EXAMPLES) as OvertureType[]).map((type) =>
      fromOverture(type, overture),
    ),
    ...(Object.keys(BUILT_IN) as BuiltInName[]).map((name) => builtIn(name, gazetteer)),
    ...declaredSources({ config, engine, cache }),
  ];
  return {
    // A declared source takes the place of one of ours with the same name.
    sources: [...new Map(all.map((source) => [source.name, source])).values()],
    sandbox,
    close: () => cache.close(),
  };
}

function builtIn(name: BuiltInName, gazetteer: Gazetteer): CatalogSource {
  const edition = gazetteer.edition(name);
  const { meaning, columns, source } = BUILT_IN[edition];
  const open = async () => ({ table: { name, file: await gazetteer.file(edition) }, source });
  return { name, meaning, columns, examples: BUILT_IN_EXAMPLES[name], source, open };
}

function fromOverture(type: OvertureType, overture: Overture): CatalogSource {
  const { meaning, columns, source } = OVERTURE_TABLES[type];
  const name = `overture_${type}`;
  return {
    name,
    meaning,
    columns,
    examples: OVERTURE_EXAMPLES[type],
    source,
    area: type === "places" && overture.isLocal ? "optional" : "required",
    async open(job, area) {
      // A district belongs to a city by its land.
      const sources = type === "divisions" ? [] : area?.sources;
      const within = area && (await withWaters(overture, area.file, sources, job));
      const extract = await overture.extract(type, { within: within?.file }, job);
      return {
        table: { name, file: extract.file },
        source: extract.source,
        doubts: within?.doubts,
      };
    },
  };
}
