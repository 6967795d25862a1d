import type { Message } from "@ag-ui/core";
import type { Question } from "../base/problem.ts";
import { findWorldviewLink } from "../geoui/worldview/link.ts";
import type { Models } from "../models/index.ts";
import type { ModelChoice } from "../wire/models.ts";
import { answerWith, commandsIn, runCommands } from "./commands.ts";
import type { Profile } from "./profiles.ts";
import { systemPrompt } from "./prompt.ts";
import type { Turn } from "./turn.ts";

export type TurnPlan = (turn: Turn) => Promise<Question | undefined>;

const OPEN_LINK = "geo_ui_render_intent_tool";

/** What a message calls for. Throws, before any turn is made, if that cannot be done. */
export async function planTurn(
  asked: Message,
  history: Message[][],
  profile: Profile,
  models: Models,
  choice?: ModelChoice,
): Promise<TurnPlan> {
  const text = String(asked.content);
  const url = profile.toolbox.find(OPEN_LINK) && findWorldviewLink(text);
  const opening = url ? [{ name: OPEN_LINK, arguments: { url } }] : [];
  const commands = url === text.trim() ? opening : commandsIn(asked, history, profile.toolbox);
  if (commands) return (turn) => answerWith(turn, commands);
  const model = await models.chat(choice ?? (profile.model ? { model: profile.model } : undefined));
  // LangGraph is slow to load, and commands do without it.
  const { runAgent } = await import("./run.ts");
  return async (turn) => {
    await runCommands(turn, opening);
    return runAgent(turn, model, systemPrompt(profile.role, model));
  };
}
