import { createHash } from "node:crypto";
import { RESERVED_NAMES, SERVER_SEPARATOR, TOOL_NAME } from "../../tools/names.ts";

/** A server's name as a toolset's, numbered if it is taken. */
export function toolsetName(server: string, taken: ReadonlySet<string>): string {
  const words = server.slice(0, 40).match(/[a-z\d]+(?:[_-][a-z\d]+)*/gi) ?? [];
  const stem = words.join("-").replace(/^(?![a-z])/i, "s");
  const isFree = (name: string) => !taken.has(name) && !RESERVED_NAMES.includes(name);
  let name = stem;
  for (let number = 2; !isFree(name); number++) name = `${stem}-${number}`;
  return name;
}

/**
 * `server__tool`. A name that must be changed for providers ends in a hash of the original, so it
 * stays unique, and the same however the server's list changes.
 */
export function toolAlias(toolset: string, tool: string): string {
  const whole = toolset + SERVER_SEPARATOR + tool;
  if (TOOL_NAME.test(whole)) return whole;
  return `${whole.replace(/[^\w-]/g, "_").slice(0, 55)}_${shortHash(whole)}`;
}

export function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 8);
}
