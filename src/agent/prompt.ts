import { readPrompt } from "../base/package.ts";
import type { ChatModel } from "../models/chat-model.ts";

/** The files of `prompts/` that follow an agent's role, and hold for every agent. */
const FULL = ["analysis", "handles", "answers", "citations"].map(readPrompt);
const SHORT = ["small/rules"].map(readPrompt);

export const DEFAULT_ROLE = readPrompt("role");

export function systemPrompt(role: string, { lean }: ChatModel): string {
  return [role, ...(lean ? SHORT : FULL)].join("\n\n");
}
