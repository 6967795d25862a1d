/** Without case or accents. Not `unaccent`, an extension that a server may lack. */
const folded = (text: string) =>
  String.raw`lower(regexp_replace(normalize(${text}, NFKD), '[\u0300-\u036f]', '', 'g'))`;

/** Postgres stores a NUL or half an emoji in JSON, but refuses to read any part of it back. */
const MESSAGES = String.raw`regexp_replace(messages::text, '\\u(0000|d[89a-f]..)', '\\u0020', 'g')::json`;

/** SQL for whether the title, a question or an answer of the thread `t` holds the text `wanted`. */
export function mentions(wanted: string): string {
  const isIn = (text: string) => `strpos(${folded(text)}, ${folded(wanted)}) > 0`;
  return `(${isIn("title")} OR EXISTS (
    SELECT FROM runs WHERE thread_id = t.id AND (${isIn("question")} OR EXISTS (
      SELECT FROM json_array_elements(${MESSAGES}) message
      WHERE message->>'role' = 'assistant' AND ${isIn("message->>'content'")}))))`;
}
