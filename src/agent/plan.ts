import { newId } from "../base/ids.ts";
import { findWorldviewLink } from "../geoui/worldview/link.ts";
import type { Models } from "../models/index.ts";
import type { ModelChoice } from "../wire/models.ts";
import { parseCommands, runCommands } from "./commands.ts";
import type { Profile } from "./profiles.ts";
import type { PendingQuestion, Turn } from "./turn.ts";

export type TurnPlan = (turn: Turn) => Promise<PendingQuestion | undefined>;

const OPEN_LINK = "geo_ui_render_intent_tool";

/** What a message calls for. Throws, before any turn is made, if that cannot be done. */
export async function planTurn(
  text: string,
  profile: Profile,
  models: Models,
  choice?: ModelChoice,
): Promise<TurnPlan> {
  const url = profile.toolbox.find(OPEN_LINK) && findWorldviewLink(text);
  const opening = url ? [{ name: OPEN_LINK, arguments: { url } }] : [];
  const commands = url === text.trim() ? opening : parseCommands(text);
  if (commands) {
    return async (turn) => void turn.reporter.text(newId(), await runCommands(turn, commands));
  }
  const model = await models.chat(choice ?? (profile.model ? { model: profile.model } : undefined));
  // LangGraph is slow to load, and commands do without it.
  const { runAgent } = await import("./graph.ts");
  return async (turn) => {
    await runCommands(turn, opening);
    return runAgent(turn, model, profile.system);
  };
}
