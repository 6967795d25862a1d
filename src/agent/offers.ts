import type { ChatModel } from "../models/chat-model.ts";
import { isOutside } from "../tools/outside.ts";
import type { Tool } from "../tools/tool.ts";
import type { Toolbox } from "../tools/toolbox.ts";

/** So few that looking one up would cost more than it saves. */
const FEW_TOOLS = 16;
const MIN_OUTSIDE_TOOLS = 8;
const MAX_OUTSIDE_TOOLS = 48;
/** Each outside tool that is offered needs this much context to itself. */
const TOKENS_PER_OUTSIDE_TOOL = 4000;

/**
 * When this model is told of each tool. Outside servers are offered whole, in order, as far as they
 * fit. An agent with few tools in all is offered every one.
 */
export function offersOf(toolbox: Toolbox, model: ChatModel): Map<Tool, Tool["offered"]> {
  const hasFew = toolbox.entries.length <= FEW_TOOLS;
  const affordable = model.lean ? 0 : model.contextTokens / TOKENS_PER_OUTSIDE_TOOL;
  let room = Math.min(Math.max(affordable, MIN_OUTSIDE_TOOLS), MAX_OUTSIDE_TOOLS);
  const offers = new Map<Tool, Tool["offered"]>();
  for (const toolset of toolbox.toolsets) {
    const { tools, essential } = toolset;
    const fits = !isOutside(toolset) || tools.length <= room;
    if (fits && isOutside(toolset)) room -= tools.length;
    for (const tool of tools) {
      const { name, offered = "always" } = tool;
      const isExtra = model.lean && essential && !essential.includes(name);
      if (hasFew) offers.set(tool, offered === "with_files" ? offered : "always");
      else offers.set(tool, !fits || isExtra ? "on_demand" : offered);
    }
  }
  return offers;
}
