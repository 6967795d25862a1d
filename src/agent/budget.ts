import { isOutside } from "../tools/outside.ts";
import type { Tool, Toolset } from "../tools/tool.ts";
import { Toolbox, type ToolEntry } from "../tools/toolbox.ts";

const MAX_OUTSIDE_TOOLS = 8;
const MAX_TOOLS = 16;

/**
 * Decides which tools a model is told of at once. Outside servers are offered whole, in order, as
 * far as they fit. An agent with few tools in all is offered every one.
 */
export class BudgetedToolbox extends Toolbox {
  override get entries(): ToolEntry[] {
    const entries = super.entries;
    const deferred = new Set<Toolset>();
    let room = MAX_OUTSIDE_TOOLS;
    for (const toolset of this.toolsets.filter(isOutside)) {
      if (toolset.tools.length > room) deferred.add(toolset);
      else room -= toolset.tools.length;
    }
    const offeredOf = ({ toolset, tool }: ToolEntry): Tool["offered"] => {
      if (entries.length <= MAX_TOOLS)
        return tool.offered === "with_files" ? tool.offered : "always";
      return deferred.has(toolset) ? "on_demand" : tool.offered;
    };
    return entries.map((entry) => ({
      ...entry,
      tool: { ...entry.tool, offered: offeredOf(entry) },
    }));
  }
}
