import { z } from "zod";
import { extentOf } from "../map/extent.ts";
import { showLayer } from "../state/publish.ts";
import { defineTool, handle, type Tool } from "../tools/tool.ts";
import { scratchIn } from "../transcript/calls.ts";
import type { Value } from "../wire/values.ts";
import type { Turn } from "./turn.ts";

/**
 * Gives scratch values their card in this turn, and puts those that have a place on the map. Any
 * other value is on screen already, and is passed over.
 */
export async function present(turn: Turn, values: Value[]): Promise<void> {
  const { history, reporter, thread } = turn;
  const since = history.slice(Math.min(...values.map((value) => value.turn)) - 1);
  const scratch = scratchIn([...since.flat(), ...reporter.messages]);
  const unseen = values.filter(({ name }) => scratch.delete(name));
  if (unseen.length === 0) return;
  const names = unseen.map(({ name }) => name);
  const display = `Showing ${names.join(", ")}`;
  reporter.activity({ activityType: "state.presented", content: { names, display } });

  const layers = unseen.filter(extentOf);
  if (layers.length === 0) return;
  const { revision } = await thread.map.update((intent) =>
    layers.reduce(
      (map, value) =>
        showLayer(map, { id: value.name, visible: true, title: value.title }, extentOf(value)),
      intent,
    ),
  );
  const content = { revision, display: "The map changed" };
  reporter.activity({ activityType: "map.changed", content });
}

export const showResult = defineTool({
  name: "show_result",
  title: "Show a result",
  looksUp: true,
  description: "Show the user the result of a scratch query after all.",
  input: z.object({ value: handle(["table", "layer"], "Such as @state:rows_2") }),
  run: ({ value }) => ({ message: `${value.name} is on screen.` }),
});

export function showResultIn(turn: Turn): Tool {
  return {
    ...showResult,
    async run(input, context) {
      await present(turn, [input.value as Value]);
      return showResult.run(input, context);
    },
  };
}
