import { cleanText, cut } from "../base/text.ts";
import type { Engine } from "../duckdb/engine.ts";
import type { Draft } from "../state/drafts.ts";
import { preview, summarise } from "../state/preview.ts";
import type { ThreadValues } from "../state/values.ts";
import type { Value } from "../wire/values.ts";

/** What the model may see of a call that stores something, and of one that only speaks. */
const STORING_CHARACTERS = 2000;
const SPEAKING_CHARACTERS = 6000;
const MIN_PREVIEW = 150;

export interface StoredField {
  field: string;
  value: Value;
  draft: Draft;
}

/** The message, then each stored field's handle and as much of a preview as there is room for. */
export async function resultText(
  message: string,
  stored: StoredField[],
  stores: { values: ThreadValues; engine: Engine },
): Promise<{ text: string; handles: string }> {
  if (stored.length === 0) return { text: cut(message, SPEAKING_CHARACTERS), handles: "" };
  const notes = stored.map(({ value }) => `[state updated: ${value.key}] ${summarise(value)}`);
  const afterNotes = STORING_CHARACTERS - notes.join("\n").length;
  const said = cut(message, Math.max(afterNotes, 600));
  const room = Math.floor((afterNotes - said.length) / stored.length) - 2;
  const previews = await Promise.all(
    stored.map(({ value, draft }) =>
      room < MIN_PREVIEW ? "" : preview(value, stores, room, draft.options),
    ),
  );
  const lines = notes.flatMap((note, index) => [note, previews[index]]);
  const handles = cleanText(lines.filter(Boolean).join("\n"));
  return { text: [said, handles].filter(Boolean).join("\n"), handles };
}
