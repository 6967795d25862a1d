import { cleanText, cut } from "../base/text.ts";
import type { CallRecord } from "../wire/calls.ts";
import type { CallResult } from "./invoke.ts";

const MAX_MESSAGE_CHARACTERS = 6000;

/** What is kept of a call, for every reader but the model. */
export function recordOf(id: string, tool: string, result: CallResult): CallRecord {
  const { lineage, stored } = result;
  return {
    id,
    tool,
    ...(lineage && { arguments: lineage.arguments }),
    read: lineage?.inputs ?? [],
    made: Object.fromEntries([...stored].map(([field, { name }]) => [field, name])),
    ...(result.scratch && { scratch: true }),
    doubts: doubtsOf(result),
    outcome: outcomeOf(result),
  };
}

/** Those that a call raised, and those of what it read. */
export function doubtsOf({ lineage, stored }: CallResult): string[] {
  const made = [...stored.values()];
  // A file that was read again is rid of the doubts of its earlier reading.
  const own = made.some(({ file }) => file) ? [] : [lineage];
  const origins = [...own, ...made.map(({ origin }) => origin)];
  return [...new Set(origins.flatMap((origin) => origin?.doubts ?? []))];
}

/** A call's message for a reader who has no cited answer to find its doubts beside. */
export function withDoubts(message: string, doubts: string[]): string {
  const unsaid = doubts.filter((doubt) => !message.includes(doubt));
  return unsaid.length > 0 ? `${message}\n\nDoubts: ${unsaid.join(" ")}` : message;
}

function outcomeOf({ message, failure, plain, question }: CallResult): CallRecord["outcome"] {
  const told = failure && plain ? { error: failure.error, detail: plain } : failure;
  if (told) return { failure: told, ...(question && { question }) };
  return question ? { question } : { message: cut(cleanText(message), MAX_MESSAGE_CHARACTERS) };
}
