import { Problem } from "../../../base/problem.ts";
import { cut } from "../../../base/text.ts";
import { describeTable, selectToParquet } from "../../../duckdb/parquet.ts";
import { identifier, readParquet } from "../../../duckdb/sql.ts";
import { type StoredTable, storedTable, typeOf } from "../../../duckdb/stored-table.ts";
import { namesCode } from "../../../formats/columns/names.ts";
import { BUILT_IN } from "../../../sources/gazetteer/catalog.ts";
import { LEVELS } from "../../../sources/overture/tables.ts";
import type { ToolServices } from "../../../tools/services.ts";
import type { ToolContext } from "../../../tools/tool.ts";
import type { Bbox, Value } from "../../../wire/values.ts";

export interface Boundaries extends StoredTable {
  /** SQL for how one is shown to someone who must choose. */
  label: string;
  /** SQL for a list of other ways to write its `name`. */
  otherNames?: string;
  /** How far out an edge may be, on simplified outlines. */
  edgeMeters?: number;
  notes: string[];
}

const OUTLINES = {
  natural_earth_countries: {
    level: "country",
    edgeMeters: 5000,
    label: "name",
    otherNames: "[admin_name]",
  },
  us_states: { level: "region", edgeMeters: 2000, label: "name" },
  us_counties: {
    level: "county",
    edgeMeters: 2000,
    label: "name || ', ' || state_postal || ' (' || fips || ')'",
    // From 500 up, these four states number cities, some of which share a county's name.
    otherNames: `[name || ' ' || state, name || ' ' || state_postal,
      name || if(regexp_matches(fips, '^(24|29|32|51)[5-9]'), ' city', ' county')]`,
  },
};
type OutlineName = keyof typeof OUTLINES;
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
  if (named) return builtIn(services, named, context);
  const singular = word.replace(/ies$/, "y").replace(/s$/, "");
  const level = LEVELS.find((name) => name === (OTHER_LEVEL_NAMES.get(singular) ?? singular));
  const standIn = OUTLINE_NAMES.find((name) => OUTLINES[name].level === level);
  if (!level) {
    const layers = await context.thread.values.describeHandles(["layer"]);
    throw new Problem(
      "not_found",
      `There are no boundaries ${JSON.stringify(cut(wanted, 60))}. Use ${OUTLINE_NAMES.join(", ")}, a level (${LEVELS.join(", ")}) or a layer. ${layers}`,
      {
        fixHint:
          "For any others, such as ZIP codes or census tracts, ask the user for a shapefile, GeoPackage or GeoJSON.",
      },
    );
  }
  if (!within) {
    if (standIn) return builtIn(services, standIn, context);
    throw new Problem(
      "area_required",
      `Say where to look for boundaries of level ${level}: give area, from get_place.`,
    );
  }
  try {
    return await fromOverture(services, level, within, context);
  } catch (error) {
    if (!standIn || !(error instanceof Problem)) throw error;
    const outlines = await builtIn(services, standIn, context);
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
  const table = await storedTable(context.thread.values, value);
  const texts = table.columns.filter((column) => typeOf(column) === "text").map(({ name }) => name);
  const name = texts.find((text) => /name/i.test(text)) ?? texts.find((text) => !namesCode(text));
  const code = table.columns.find(
    (column) => column.name !== name && (namesCode(column.name) || /^id$/i.test(column.name)),
  );
  const parts = [name && identifier(name), code && `'(' || ${identifier(code.name)} || ')'`].filter(
    Boolean,
  );
  return {
    ...table,
    label: parts.length ? `concat_ws(' ', ${parts.join(", ")})` : "NULL",
    notes: [],
  };
}

async function builtIn(
  { gazetteer }: ToolServices,
  name: OutlineName,
  context: ToolContext,
): Promise<Boundaries> {
  const { source } = BUILT_IN[name];
  context.credit(source);
  const { file, facts } = await describeTable(await gazetteer.file(name), context);
  return { ...facts, ...OUTLINES[name], name, file, notes: [`${source.name}: ${source.note}`] };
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
      `Overture has no boundaries of level ${level} there. Try another level, or ask the user for a file of them.`,
    );
  }
  context.credit(extract.source);
  const notes = [`Boundaries: ${extract.source.name}, ${extract.source.release}.`];
  return {
    ...facts,
    name: `Overture's ${level} boundaries`,
    file,
    label: "concat_ws(', ', name, region)",
    otherNames: "other_names",
    notes,
  };
}
