import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { count } from "../../../base/text.ts";
import { literal, readParquet } from "../../../duckdb/sql.ts";
import { frameOf } from "../../../geometry/boxes.ts";
import { type Area, readArea } from "../../../sources/overture/area.ts";
import { writeRowsInArea } from "../../../sources/overture/extract.ts";
import { describeSource } from "../../../sources/overture/selection.ts";
import { LEVELS, OVERTURE_TABLES } from "../../../sources/overture/tables.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, handle, type Tool, type ToolContext } from "../../../tools/tool.ts";
import { titleIn, whereIs } from "./wording.ts";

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
    stores: { features: "layer" },
    view: "map",
    openWorld: true,
    timeoutSeconds: 300,
    async run({ type, area: layer, level }, context) {
      const { engine, signal, progress } = context;
      const area = await readArea(engine, await context.thread.values.file(layer), signal);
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
      return {
        message: `Found ${count(total, noun[0], noun[1])}${kind} ${whereIs(layer)}. ${rule}${advice} Source: ${describeSource(source)} (${source.licence}).`,
        features: Draft.parquet(file, {
          name: (where && level) || type,
          title: titleIn(where ? `${level} boundaries` : type, layer),
          frame: frameOf(area.boxes),
          notes: [rule],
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
  const rows = await engine.rows<{ level: string; total: number; example: string }>(
    `SELECT level, count(*) AS total, min(name) AS example FROM ${sql} GROUP BY level ORDER BY total, level`,
    { signal },
  );
  if (rows.length === 0)
    return "Overture has no boundaries there: ask the user for a file of them.";
  const levels = rows.map(({ level, total, example }) => `${level} (${total}, such as ${example})`);
  return `Levels with boundaries in or around this area: ${levels.join(", ")}.`;
}
