import type { ToolServices } from "../../tools/services.ts";
import type { Toolset } from "../../tools/tool.ts";
import { createCard } from "./card.ts";
import { createPlotlyChart } from "./plotly.ts";
import { createDataTable } from "./table.ts";

export function dashboardToolset(_services: ToolServices): Toolset {
  return {
    name: "dashboard",
    description: "Plotly charts, tables and cards of headline figures.",
    tools: [createPlotlyChart, createDataTable, createCard],
  };
}
