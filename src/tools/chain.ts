import { Problem } from "../base/problem.ts";
import type { Value } from "../wire/values.ts";
import type { Tool, ToolContext, ToolOutput } from "./tool.ts";

type Given = Record<string, unknown>;

/** For a tool that does the work of several others in turn, within its own one call. */
export function chain(context: ToolContext) {
  const messages: string[] = [];

  async function run(tool: Tool, given: Given): Promise<Given> {
    const output = await tool.run(tool.input.parse(given), context);
    const { message, ...fields } = succeeded(output);
    messages.push(message);
    return fields;
  }

  return {
    /** Runs a tool, and stores one of its fields now, for the next to read. */
    store: async (tool: Tool, given: Given, field: string): Promise<Value> =>
      context.store(field, (await run(tool, given))[field]),
    /** Runs the last tool. Its output holds what all of them said. */
    finish: async (tool: Tool, given: Given): Promise<ToolOutput> => ({
      ...(await run(tool, given)),
      message: messages.join("\n"),
    }),
  };
}

/** Throws the failure that a tool returned. */
export function succeeded(output: ToolOutput): Extract<ToolOutput, { message: string }> {
  if ("message" in output) return output;
  throw new Problem(output.error, output.detail, { fixHint: output.fix_hint });
}
