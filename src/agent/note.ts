import type { Message } from "@ag-ui/core";
import { type BaseMessage, ToolMessage } from "@langchain/core/messages";
import { cut } from "../base/text.ts";
import { describeMap } from "../map/intent.ts";
import { listColumns, summarise } from "../state/preview.ts";
import type { Thread } from "../state/threads.ts";
import type { ValueEntry } from "../state/value-rows.ts";
import type { MapIntent } from "../wire/map.ts";
import type { Value } from "../wire/values.ts";
import { adviceAfter } from "./advice.ts";

const DESCRIBED_VALUES = 12;

/** What changes from call to call. It goes last, so that the prompt before it can be cached. */
export async function contextNote(thread: Thread, current: BaseMessage[]): Promise<string> {
  const [newest, { intent }] = await Promise.all([
    thread.values.list(DESCRIBED_VALUES),
    thread.map.read(),
  ]);
  const older =
    newest.length < DESCRIBED_VALUES
      ? []
      : (await thread.values.entries()).slice(0, -DESCRIBED_VALUES);
  // This turn's results describe their own values.
  const inView = current
    .filter(ToolMessage.isInstance)
    .map(({ text }) => text)
    .join("\n");
  const earlier = newest.filter((value) => !inView.includes(summarise(value)));
  return [
    `From Plumbline, not the user. Today is ${new Date().toISOString().slice(0, 10)}.`,
    earlier.length > 0 && "Stored, oldest first:",
    ...earlier.map(lineFor),
    older.length > 0 && `Also stored: ${cut(nameRanges(older), 1500)}`,
    showing(intent),
    cut(describeMap(intent), 1500),
    adviceAfter(current),
  ]
    .filter(Boolean)
    .join("\n");
}

function lineFor(value: Value): string {
  const inSql = value.table ? `. In SQL: ${value.name}(${listColumns(value, 160)})` : "";
  return `- ${summarise(value)}${inSql}`;
}

/** Stands in for the turns that no longer fit. */
export function earlierQuestions(dropped: Message[][]): string {
  if (dropped.length === 0) return "";
  const questions = dropped
    .slice(-8)
    .map(([asked]) => JSON.stringify(cut(String(asked?.content), 100)));
  return `\nEarlier turns are not shown; their values are still stored. They ended with: ${questions.join(", ")}`;
}

/** `stores, place_1 to place_40`. */
function nameRanges(entries: ValueEntry[]): string {
  const byStem = new Map<string, { first: string; last: string }>();
  for (const { name, key } of entries) {
    const stem = `${key} ${name.replace(/_\d+$/, "")}`;
    byStem.set(stem, { first: byStem.get(stem)?.first ?? name, last: name });
  }
  return [...byStem.values()]
    .map(({ first, last }) => (first === last ? first : `${first} to ${last}`))
    .join(", ");
}

function showing(intent: MapIntent): string | false {
  const names = intent["plumbline:layers"].filter(({ visible }) => visible).map(({ id }) => id);
  return names.length > 0 && `On the map: ${names.join(", ")}.`;
}
