import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { count } from "../../../base/text.ts";
import { literal, readParquet } from "../../../duckdb/sql.ts";
import type { Area } from "../../../sources/overture/area.ts";
import { writeRowsInArea } from "../../../sources/overture/extract.ts";
import { describeSource } from "../../../sources/overture/selection.ts";
import { IS_LAND, LEVELS, OVERTURE_TABLES } from "../../../sources/overture/tables.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, handle, type Tool, type ToolContext } from "../../../tools/tool.ts";
import { searchAreaOf } from "./search-area.ts";
import { titleIn } from "./wording.ts";

const TYPES = {
  buildings: { noun: ["building"], rule: "Those that touch the area count, whole." },
  roads: {
    noun: ["road segment"],
    rule: "Those that touch the area count, whole: they are not cut at its edge.",
  },
  addresses: {
    noun: ["address", "addresses"],
    rule: "Overture has addresses for some countries only.",
  },
  divisions: {
    noun: ["division"],
    rule: "Those whose middle is in the area count, and any that holds the area's middle.",
  },
} as const;

/** For working out what to fetch, not for people. */
const HELPER_COLUMNS = ["name_key", "other_names", "other_keys", "xmin", "ymin", "xmax", "ymax"];

export function fetchFeatures(services: ToolServices): Tool {
  return defineTool({
    name: "fetch_features",
    title: "Fetch map features",
    method: "Fetched {type} in {area}",
    roles: { search_area: "area" },
    readsOverture: () => true,
    description:
      "Fetches Overture's buildings, roads, addresses or divisions (boundaries of one level) in an area, as a layer.",
    input: z.object({
      type: z.enum(["buildings", "roads", "addresses", "divisions"]),
      area: handle(["layer"], "Handle of a search area or boundary"),
      level: z
        .enum(LEVELS)
        .optional()
        .describe("For divisions. Leave it out to learn which the area has"),
    }),
    stores: { search_area: "layer", features: "layer" },
    view: "map",
    openWorld: true,
    timeoutSeconds: 300,
    async run({ type, area: layer, level }, context) {
      const { engine, signal, progress } = context;
      // A district belongs to a city by its land.
      const {
        area,
        where: place,
        frame,
        circle,
        notes,
        doubts,
      } = await searchAreaOf(services, layer, context, { waters: type !== "divisions" });
      if (type === "divisions" && !level)
        throw new Problem(
          "invalid_arguments",
          `Divisions need a level. ${await levelsIn(services, area, context)}`,
        );
      const where = type === "divisions" && level ? `level = ${literal(level)}` : undefined;
      const { sql, source } = await services.overture.select(type, area.boxes, {
        where,
        signal,
        progress,
      });
      context.credit(source);

      const columns = Object.keys(OVERTURE_TABLES[type].columns).filter(
        (name) => !HELPER_COLUMNS.includes(name),
      );
      const file = await writeRowsInArea(
        type,
        `(SELECT ${columns.join(", ")} FROM ${sql})`,
        area,
        context,
      );
      const [{ total } = { total: 0 }] = await engine.rows<{ total: number }>(
        `SELECT count(*) AS total FROM ${readParquet(file)}`,
        { signal },
      );
      const { noun, rule } = TYPES[type];
      const kind = where ? ` of level ${level}` : "";
      const advice = where && total === 0 ? ` ${await levelsIn(services, area, context)}` : "";
      if (total === 0 && !where)
        doubts.push(
          `Overture has no ${type} at all in this area, so none found may only mean no data.`,
        );
      for (const doubt of doubts) context.doubt(doubt);
      return {
        message: `Found ${count(total, noun[0], noun[1])}${kind} ${place}. ${[rule, ...doubts, ...notes].join(" ")}${advice} Source: ${describeSource(source)} (${source.licence}).`,
        search_area: circle,
        features: Draft.parquet(file, {
          name: (where && level) || type,
          title: titleIn(where ? `${level} boundaries` : type, place),
          frame,
          notes: [rule, ...notes],
          previewColumns: columns.filter((name) => !["id", "geometry"].includes(name)),
        }),
      };
    },
  });
}

/** Countries use the levels differently: a Portuguese parish is not an American one. */
async function levelsIn(
  { overture }: ToolServices,
  area: Area,
  { engine, signal }: ToolContext,
): Promise<string> {
  const { sql } = await overture.select("division_boxes", area.boxes, { signal });
  const rows = await engine.rows<{ level: string; example: string }>(
    `SELECT level, min(name) AS example FROM ${sql} WHERE ${IS_LAND} GROUP BY level ORDER BY count(*), level`,
    { signal },
  );
  if (rows.length === 0) return "Overture has no boundaries there; they can come from a file.";
  const levels = rows.map(({ level, example }) => `${level} (such as ${example})`);
  return `Levels with boundaries in or around this area: ${levels.join(", ")}.`;
}
