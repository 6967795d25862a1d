import type { ToolServices } from "../../tools/services.ts";
import type { Toolset } from "../../tools/tool.ts";
import { displayTools } from "./display/index.ts";
import { eventTools } from "./events/index.ts";
import { fileTools } from "./files/index.ts";
import { groundTools } from "./ground/index.ts";
import { placeTools } from "./places/index.ts";
import { sqlTools } from "./sql/index.ts";
import { statisticsTools } from "./statistics/index.ts";
import { travelTools } from "./travel/index.ts";

export function analystToolset(services: ToolServices): Toolset {
  return {
    name: "duckdb-analyst",
    description: "Places from Overture, spatial SQL over any table, maps and charts.",
    tools: [
      placeTools,
      sqlTools,
      displayTools,
      fileTools,
      travelTools,
      statisticsTools,
      groundTools,
      eventTools,
    ].flatMap((tools) => tools(services)),
    essential: [
      "find_places",
      "get_place",
      "get_search_area",
      "places_within_area",
      "geocode_table",
      "list_sources",
      "query",
      "chart",
      "show_layer",
      "join_table",
    ],
  };
}
