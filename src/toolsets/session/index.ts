import type { Toolset } from "../../tools/tool.ts";
import { inspectState } from "./inspect-state.ts";

export const SESSION_TOOLSET = "session";

export function sessionToolset(): Toolset {
  return {
    name: SESSION_TOOLSET,
    description: "Looks inside the values that other tools have stored.",
    tools: [inspectState],
  };
}
