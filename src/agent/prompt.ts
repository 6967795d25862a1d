import { readPrompt } from "../base/package.ts";

/** The files of `prompts/` that follow an agent's role, and hold for every agent. */
const RULES = ["analysis", "handles", "answers"].map(readPrompt);

export const DEFAULT_ROLE = readPrompt("role");

export function systemPrompt(role: string): string {
  return [role, ...RULES].join("\n\n");
}
