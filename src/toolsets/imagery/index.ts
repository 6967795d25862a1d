import type { ToolServices } from "../services.ts";
import type { Toolset } from "../tool.ts";

export function imageryToolset(_services: ToolServices): Toolset {
  return { name: "naip-imagery", description: "", tools: [] };
}
