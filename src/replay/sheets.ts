import { Problem } from "../base/problem.ts";
import { someNames } from "../formats/reading/table.ts";
import { Draft } from "../state/drafts.ts";
import type { Tool } from "../tools/tool.ts";
import type { RecipeStep } from "../wire/recipes.ts";
import type { Mapping } from "../wire/replays.ts";
import { mappingFor } from "./columns/mapping.ts";

/**
 * A tool that fetches a file, giving each sheet under the field that it had. By their places, next
 * month's tab would pass for this month's.
 */
export function bySheet(tool: Tool, step: RecipeStep, mapping: Mapping | undefined): Tool {
  const wanted = step.outputs.map((output) => ({
    field: output.key.split("/").at(-1) ?? "",
    part: mappingFor(step, output, mapping).part ?? output.part,
  }));
  // A recipe of version 1 names no sheets.
  if (wanted.length > 1 && wanted.some(({ part }) => !part)) return tool;
  return {
    ...tool,
    async run(input, context) {
      const given = await tool.run(input, context);
      if (!("message" in given)) return given;
      const drafts = Object.values(given).filter((field) => field instanceof Draft);
      if (drafts.length === 1 && wanted.length === 1) return given;
      const parts = drafts.map(({ options }) => options.file?.part ?? "");
      const found = wanted.flatMap(({ field, part }) => {
        const draft = part && drafts[parts.indexOf(part)];
        return draft ? [[field, draft]] : [];
      });
      if (found.length > 0) return { ...Object.fromEntries(found), message: given.message };
      const detail = `The link's sheets have changed. ${parts.length > 1 ? `It has ${someNames(parts, 20)}. Choose one, as the mapping's "part".` : "It has only one now."}`;
      throw new Problem("not_found", detail);
    },
  };
}
