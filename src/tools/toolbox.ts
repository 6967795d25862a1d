import { messageOf, Problem } from "../base/problem.ts";
import { cut, nearest } from "../base/text.ts";
import type { ModelChoice } from "../wire/models.ts";
import type { Tool, Toolset } from "./tool.ts";

export interface ToolEntry {
  toolset: Toolset;
  tool: Tool;
}

export interface Withheld {
  tool: string;
  reason: string;
}

/** A set of toolsets, with their tools by name. Tools are read afresh: an outside server's can change. */
export class Toolbox {
  readonly toolsets: readonly Toolset[];

  constructor(toolsets: readonly Toolset[]) {
    this.toolsets = toolsets;
  }

  get entries(): ToolEntry[] {
    return this.toolsets.flatMap((toolset) => toolset.tools.map((tool) => ({ toolset, tool })));
  }

  find(name: string): ToolEntry | undefined {
    for (const toolset of this.toolsets) {
      const tool = toolset.tools.find((each) => each.name === name);
      if (tool) return { toolset, tool };
    }
    return undefined;
  }

  unknown(name: string): Problem {
    const names = this.entries.map(({ tool }) => tool.name);
    const close = nearest(cut(name, 64), names);
    const advice = close.length
      ? `Did you mean ${close.join(" or ")}?`
      : `There are: ${names.join(", ")}.`;
    return new Problem(
      "unknown_tool",
      `There is no tool ${JSON.stringify(cut(name, 64))}. ${advice}`,
      {
        status: 404,
      },
    );
  }

  /** The tools that cannot work just now, and why. */
  async withheld(choice?: ModelChoice): Promise<Withheld[]> {
    const checked = await Promise.all(
      this.entries.map(async ({ tool }) => ({
        tool: tool.name,
        reason: await tool.unavailable?.(choice),
      })),
    );
    return checked.flatMap(({ tool, reason }) =>
      reason ? [{ tool, reason: messageOf(reason) }] : [],
    );
  }

  async close(): Promise<void> {
    await Promise.all(this.toolsets.map((toolset) => toolset.close?.()));
  }
}
