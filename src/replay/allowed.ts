import { withoutSecrets } from "../base/addresses.ts";
import { Problem } from "../base/problem.ts";
import { cut } from "../base/text.ts";
import type { ToolEntry } from "../tools/toolbox.ts";
import type { RecipeStep } from "../wire/recipes.ts";

/** What a replay may do outside this server. */
export interface Leave {
  /** Tools that may be called although they reach an outside server, or an address that the recipe chose. */
  allowed?: readonly string[];
  /** The recipe was just written from its owner's thread, so its addresses are their own. */
  isOwn?: boolean;
}

/** The step fails, and is not skipped: a replay that read no data must not say that nothing changed. */
export function checkAllowed(
  step: RecipeStep,
  { tool }: ToolEntry,
  { isOwn, allowed }: Leave,
  missingSecrets: string[],
): void {
  const address = tool.requests?.(step.arguments);
  if (address === undefined || isOwn || allowed?.includes(tool.name)) return;
  const also = missingSecrets.length > 0 ? `, and set ${missingSecrets.join(", ")}` : "";
  const detail = `It would request ${cut(withoutSecrets(address), 300)}. If you trust this recipe, add --allow ${tool.name}${also}.`;
  throw new Problem("not_allowed", detail);
}
