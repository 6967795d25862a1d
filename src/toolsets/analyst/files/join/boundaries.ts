import { Problem } from "../../../../base/problem.ts";
import { cut } from "../../../../base/text.ts";
import { describeTable, selectToParquet } from "../../../../duckdb/parquet.ts";
import { readParquet } from "../../../../duckdb/sql.ts";
import { numbered, storedTable } from "../../../../duckdb/stored-table.ts";
import { LEVELS } from "../../../../sources/overture/tables.ts";
import type { ToolServices } from "../../../../tools/services.ts";
import type { ToolContext } from "../../../../tools/tool.ts";
import type { Bbox, Value } from "../../../../wire/values.ts";
import { builtInOutlines, OUTLINES, type OutlineName } from "./outlines.ts";
import { describeLayer, KINDS, parentLabel, parentScheme } from "./own-layer.ts";
import { type Boundaries, columnScheme, SUCCESSORS } from "./schemes.ts";

const OUTLINE_NAMES = Object.keys(OUTLINES) as OutlineName[];

const OTHER_LEVEL_NAMES = new Map([
  ["state", "region"],
  ["province", "region"],
  ["city", "locality"],
  ["town", "locality"],
  ["neighbourhood", "neighborhood"],
]);

/**
 * A thread's layer, a built-in table, or one of Overture's levels `within` a file's shapes or a box.
 * Where Overture cannot be asked, built-in outlines of the same level stand in.
 */
export async function findBoundaries(
  services: ToolServices,
  wanted: Value | string,
  within: string | Bbox[] | undefined,
  context: ToolContext,
): Promise<Boundaries> {
  if (typeof wanted !== "string") return ownLayer(wanted, context);
  const stored = await context.thread.values.find(wanted);
  if (stored?.kind === "layer") return ownLayer(stored, context);

  const word = wanted.trim().toLowerCase();
  const named = OUTLINE_NAMES.find((name) => name === word);
  if (named) return builtInOutlines(services.gazetteer, named, context);
  const singular = word.replace(/ies$/, "y").replace(/s$/, "");
  const level = LEVELS.find((name) => name === (OTHER_LEVEL_NAMES.get(singular) ?? singular));
  const standIn = OUTLINE_NAMES.find((name) => OUTLINES[name] === level);
  if (!level) {
    const layers = await context.thread.values.describeHandles(["layer"]);
    throw new Problem(
      "not_found",
      `There are no boundaries ${JSON.stringify(cut(wanted, 60))}. There are ${OUTLINE_NAMES.join(", ")}, the levels (${LEVELS.join(", ")}) and any layer. ${layers}`,
      {
        fixHint:
          "Others, such as ZIP codes or census tracts, come from a shapefile, GeoPackage or GeoJSON.",
      },
    );
  }
  if (!within) {
    if (standIn) return builtInOutlines(services.gazetteer, standIn, context);
    throw new Problem(
      "area_required",
      `Boundaries of level ${level} are fetched for an area, such as one from get_place, and none was given.`,
    );
  }
  try {
    return await fromOverture(services, level, within, context);
  } catch (error) {
    if (!standIn || !(error instanceof Problem)) throw error;
    const outlines = await builtInOutlines(services.gazetteer, standIn, context);
    return {
      ...outlines,
      notes: [
        `Overture's boundaries could not be had (${error.kind}), so ${standIn} stand in.`,
        ...outlines.notes,
      ],
    };
  }
}

async function ownLayer(value: Value, context: ToolContext): Promise<Boundaries> {
  context.use(value);
  const layer = await describeLayer(await storedTable(context.thread.values, value), context);
  return { ...layer, sources: value.origin.sources };
}

async function fromOverture(
  { overture }: ToolServices,
  level: string,
  within: string | Bbox[],
  context: ToolContext,
): Promise<Boundaries> {
  const extract = await overture.extract("divisions", { within, level }, context);
  const select = `SELECT id, name, other_names, level, country, region, geometry FROM ${readParquet(extract.file)} ORDER BY name, id`;
  const { file, facts } = await describeTable(await selectToParquet(select, context), context);
  if (facts.rows === 0) {
    throw new Problem(
      "not_found",
      `Overture has no boundaries of level ${level} there. Another level may have some, or they can come from a file.`,
    );
  }
  context.credit(extract.source);
  const notes = [`Boundaries: ${extract.source.name}, ${extract.source.release}.`];
  const table = { ...facts, name: `Overture's ${level} boundaries`, file };
  return {
    ...table,
    listing: `(SELECT *, NULL::BIGINT[] AS ${SUCCESSORS} FROM ${numbered(table)})`,
    label: `concat_ws(', ', name, ${parentLabel("region")})`,
    schemes: [
      columnScheme("id", "code"),
      { name: "name", role: "name", texts: "[name] || coalesce(other_names, [])" },
      // A region's own code is in `region`, and a country's in `country`.
      level === "region"
        ? { name: "region", role: "code", texts: "[region, region[4:]]" }
        : parentScheme("region"),
      columnScheme("country", level === "country" ? "code" : "parent"),
    ],
    kinds: KINDS,
    sources: [extract.source],
    notes,
  };
}
