import { cleanText, cut } from "../base/text.ts";
import type { Draft } from "../state/drafts.ts";
import { type Preview, summarise } from "../state/preview.ts";
import type { Value } from "../wire/values.ts";

/** What any model may see of a call that stores something. One that only speaks gets more. */
export const RESULT_CHARACTERS = 2000;
const SPEAKING_CHARACTERS = 6000;
const MIN_PREVIEW = 150;
/** Enough to list the columns of a value whose rows are not shown. */
const COLUMNS_ONLY = 250;

export interface StoredField {
  field: string;
  value: Value;
  draft: Draft;
  preview: Promise<Preview>;
}

interface Result {
  message: string;
  stored: StoredField[];
  /** Those that the call raised. The model was told of its inputs' when they were made. */
  doubts: string[];
}

/** The message and its doubts, then each stored field's handle and as much of a preview as fits. */
export async function resultText(
  { message, stored, doubts }: Result,
  characters = RESULT_CHARACTERS,
): Promise<{ text: string; handles: string }> {
  const unsaid = doubts.filter((doubt) => !message.includes(doubt));
  const doubted = unsaid.length > 0 ? [within(`Doubts: ${unsaid.join(" ")}`, characters / 3)] : [];
  if (stored.length === 0) {
    const said = within(message, Math.max(characters, SPEAKING_CHARACTERS));
    return { text: cleanText([said, ...doubted].join("\n")), handles: "" };
  }
  const notes = stored.map(({ value }) => `[state updated: ${value.key}] ${summarise(value)}`);
  const afterNotes = characters - [...doubted, ...notes].join("\n").length;
  const said = within(message, Math.max(afterNotes, 600));

  const isBrief = ({ draft }: StoredField) => draft.options.previewRows === 0;
  const free = afterNotes - said.length - 2 * stored.length;
  const brief = stored.filter(isBrief).length;
  const even = free / stored.length;
  const briefRoom = brief < stored.length ? Math.min(even, COLUMNS_ONLY) : even;
  const fullRoom = (free - brief * briefRoom) / (stored.length - brief);
  const previews = await Promise.all(
    stored.map(async (field) => {
      const room = Math.floor(isBrief(field) ? briefRoom : fullRoom);
      if (room >= MIN_PREVIEW) return (await field.preview)(room);
      return isBrief(field) || field.value.image ? "" : "(no room for a preview)";
    }),
  );
  const lines = notes.flatMap((note, index) => [note, previews[index]]);
  const handles = cleanText(lines.filter(Boolean).join("\n"));
  return { text: cleanText([said, ...doubted, handles].filter(Boolean).join("\n")), handles };
}

function within(text: string, characters: number): string {
  return text.length <= characters ? text : `${cut(text, characters - 24)} (the rest is left out)`;
}
