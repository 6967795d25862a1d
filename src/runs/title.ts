import { parseCommands } from "../agent/commands.ts";
import { withoutSecrets } from "../base/addresses.ts";
import { cleanText, cut } from "../base/text.ts";
import { HANDLE_PREFIX } from "../wire/values.ts";

/** What a thread is first called: the start of its question, or the first thing that a command names. */
export function titleAfter(question: string): string {
  const text = question.trim();
  const named = Object.values(parseCommands(text)?.[0]?.arguments ?? {}).find(
    (item) => typeof item === "string",
  );
  const words = named?.replaceAll(HANDLE_PREFIX, "") ?? text;
  return cut(withoutSecrets(cleanText(words)).replace(/\s+/g, " "), 80);
}
