import { cleanText, cut } from "../base/text.ts";
import type { CallRecord } from "../wire/calls.ts";
import type { CallResult } from "./invoke.ts";

const MAX_MESSAGE_CHARACTERS = 6000;

/** What is kept of a call, for every reader but the model. */
export function recordOf(id: string, tool: string, result: CallResult): CallRecord {
  const { lineage, stored } = result;
  const made = [...stored.values()];
  // A file that was read again is rid of the doubts of its earlier reading.
  const own = made.some(({ file }) => file) ? [] : [lineage];
  const origins = [...own, ...made.map(({ origin }) => origin)];
  return {
    id,
    tool,
    ...(lineage && { arguments: lineage.arguments }),
    read: lineage?.inputs ?? [],
    made: Object.fromEntries([...stored].map(([field, { name }]) => [field, name])),
    ...(result.scratch && { scratch: true }),
    doubts: [...new Set(origins.flatMap((origin) => origin?.doubts ?? []))],
    outcome: outcomeOf(result),
  };
}

function outcomeOf({ message, failure, plain, question }: CallResult): CallRecord["outcome"] {
  const told = failure && plain ? { error: failure.error, detail: plain } : failure;
  if (told) return { failure: told, ...(question && { question }) };
  return question ? { question } : { message: cut(cleanText(message), MAX_MESSAGE_CHARACTERS) };
}
