import type { ToolServices } from "../../../tools/services.ts";
import type { Tool } from "../../../tools/tool.ts";
import { findEventsTool } from "./find-events.ts";

export function eventTools(services: ToolServices): Tool[] {
  return [findEventsTool(services)];
}
