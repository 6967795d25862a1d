/** What a toolset of your own is written with. See docs/toolsets.md. */
export { z } from "zod";
export { Problem } from "./base/problem.ts";
export { asking } from "./base/question.ts";
export { Draft } from "./state/drafts.ts";
export type { ToolServices } from "./tools/services.ts";
export type { Tool, ToolContext, ToolDefinition, ToolOutput, Toolset } from "./tools/tool.ts";
export { defineTool, handle } from "./tools/tool.ts";
export { analystToolset } from "./toolsets/analyst/index.ts";
export { dashboardToolset } from "./toolsets/dashboard/index.ts";
export { gdriveToolset } from "./toolsets/gdrive/index.ts";
export { geouiToolset } from "./toolsets/geoui/index.ts";
export { imageryToolset } from "./toolsets/imagery/index.ts";
export { imagesToolset } from "./toolsets/images/index.ts";
export type { Value, ValueKind } from "./wire/values.ts";
