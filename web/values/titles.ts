import type { UserOrigin, Value } from "../../src/wire/values.ts";
import { useWorkbench } from "../client/queries.ts";
import { humanize } from "../ui/format.ts";

const USER_TITLES: Record<UserOrigin, string> = {
  upload: "Read your file",
  drawing: "Draw",
  selection: "Select",
  client: "Take a program's data",
  library: "Take from your library",
};

/** What a tool does, in words for someone who has never heard its name. */
export function useToolTitle(): (tool: string) => string {
  const tools = useWorkbench().data?.tools;
  return (tool) => tools?.find(({ name }) => name === tool)?.title ?? humanize(tool);
}

/** What was done to make a value, in the same words. */
export function useOriginTitle(): (value: Value) => string {
  const toolTitle = useToolTitle();
  return ({ tool, origin }) =>
    origin.type === "call" ? toolTitle(tool) : USER_TITLES[origin.type];
}
