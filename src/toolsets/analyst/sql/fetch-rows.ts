import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { count, cut } from "../../../base/text.ts";
import { describeTable, selectToParquet } from "../../../duckdb/parquet.ts";
import { identifier, readParquet } from "../../../duckdb/sql.ts";
import { numbered, ROW, storedTable } from "../../../duckdb/stored-table.ts";
import type { CatalogSource } from "../../../sources/catalog/source.ts";
import { Draft } from "../../../state/drafts.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, handle, type Tool, type ToolContext } from "../../../tools/tool.ts";
import type { Value } from "../../../wire/values.ts";
import { searchAreaOf } from "../places/search-area.ts";
import { checkDegrees, FETCH_SECONDS } from "./run-query.ts";
import { describeSource } from "./tables.ts";

const MAX_ITEMS = 1600;
const PREVIEW_ROWS = 20;

const expressions = (example: string) =>
  z.array(z.string()).max(MAX_ITEMS).optional().describe(example);

const input = z.object({
  source: z.string(),
  columns: expressions("Default: all. Name geometry to map them"),
  where: z.string().optional().describe("height > 10 AND kind = 'oak'"),
  area: handle(["layer"], "Only rows that meet its polygons").optional(),
  per_area: z.boolean().optional().describe("Aggregate for each row of area, and map that"),
  group_by: expressions("kind"),
  aggregates: expressions("count(*) AS trees"),
  order_by: expressions("height DESC"),
  top: z.number().int().min(1).optional().describe("Only the first so many by order_by"),
});

export function fetchRowsTool(services: ToolServices): Tool {
  const sources = services.catalog.sources.filter(({ remote }) => remote);
  const names = cut(sources.map(({ name }) => name).join(", "), 300);
  return defineTool({
    name: "fetch_rows",
    title: "Ask the database",
    method: "Asked the database of {source}",
    terse: true,
    openWorld: true,
    offered: sources.length > 0 ? "always" : "on_demand",
    description: `Filter and aggregate a PostGIS source${names && ` (${names})`} in its database, and store only the answer. Expressions are PostgreSQL's, with no subquery; quote names that have capitals. Its shapes are geometry, in longitude and latitude; for metres, geometry::geography.`,
    input,
    stores: { rows: "table" },
    view: "table",
    timeoutSeconds: services.config.QUERY_TIMEOUT_SECONDS + FETCH_SECONDS,
    async run(given, context) {
      const { name, remote } = sourceNamed(given.source, sources);
      const { columns, where, aggregates, top, per_area: perArea } = given;
      if (perArea && !given.area) throw new Problem("invalid_arguments", "per_area needs an area.");
      const search =
        given.area && (await searchAreaOf(services, given.area, context, { waters: false }));
      const request = { columns, where, aggregates, top, perArea, area: search?.area };
      const fetched = await remote.fetch(
        { ...request, groupBy: given.group_by, orderBy: given.order_by },
        context,
      );
      context.credit(fetched.source);
      for (const doubt of [...(search?.doubts ?? []), ...(fetched.doubts ?? [])])
        context.doubt(doubt);

      const answer =
        perArea && given.area ? await withAreas(fetched.file, given.area, context) : fetched.file;
      const { file, facts } = await describeTable(answer, context);
      if (facts.bbox) checkDegrees(facts.bbox, `The SRID of ${name} may be wrong.`);
      const notes = [
        search && !fetched.hasOnlyPoints && "A shape that is partly inside counts whole.",
        perArea && "A row that meets several areas counts in each.",
        top && `These are only the first ${count(top, "row")}, and any that tie with the last.`,
      ].filter((note) => typeof note === "string");
      const sentences = [
        `${count(facts.rows, "row")}.`,
        facts.rows === 0 && where && "A value spelt otherwise in the data also gives none.",
        ...notes,
        describeSource(fetched.source),
      ];
      return {
        message: sentences.filter(Boolean).join(" "),
        rows: Draft.parquet(file, {
          title: titleOf(name, given, search?.where),
          notes,
          previewRows: PREVIEW_ROWS,
          show: facts.bbox !== undefined,
        }),
      };
    },
  });
}

function sourceNamed(given: string, sources: CatalogSource[]) {
  const { name, remote } = sources.find((each) => each.name === given.trim().toLowerCase()) ?? {};
  if (name && remote) return { name, remote };
  const known = sources.map((each) => each.name).join(", ");
  throw new Problem(
    "unknown_source",
    `${JSON.stringify(cut(given, 80))} is no PostGIS source. ${known ? `They are: ${known}.` : "None is declared on this server."}`,
    { fixHint: "query reads every other table." },
  );
}

/** A figure's source is told by this title, so it says what chose the rows, and no model words it. */
function titleOf(name: string, given: z.output<typeof input>, place: string | undefined): string {
  const { where, group_by: groups, order_by: keys, top, per_area: perArea } = given;
  const parts = [
    name,
    place && (perArea ? place.replace(/^in /, "in each of ") : place),
    where && `where ${where.replace(/^\s*where\s/i, "")}`,
    groups?.length && `by ${groups.join(", ")}`,
    top && `(first ${top} by ${keys?.join(", ")})`,
  ];
  return cut(parts.filter(Boolean).join(" ").replace(/\s+/g, " "), 200);
}

/** Each answer beside the columns and shape of the area that it is for. */
async function withAreas(answers: string, layer: Value, context: ToolContext): Promise<string> {
  const areas = await storedTable(context.thread.values, layer);
  const { facts } = await describeTable(answers, context);
  const taken = new Set(facts.columns.map(({ name }) => name.toLowerCase()));
  const own = areas.columns.map(({ name }) => {
    const label = taken.has(name.toLowerCase()) ? `area_${name}` : name;
    return {
      isShape: name === "geometry",
      sql: `areas.${identifier(name)} AS ${identifier(label)}`,
    };
  });
  const columns = [
    ...own.filter(({ isShape }) => !isShape).map(({ sql }) => sql),
    `answers.* EXCLUDE (${ROW})`,
    ...own.filter(({ isShape }) => isShape).map(({ sql }) => sql),
  ];
  return selectToParquet(
    `SELECT ${columns.join(", ")} FROM ${readParquet(answers)} AS answers JOIN ${numbered(areas)} AS areas USING (${ROW}) ORDER BY ${ROW}`,
    context,
  );
}
