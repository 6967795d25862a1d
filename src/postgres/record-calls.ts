import { isRecord, parseJson } from "../base/json.ts";
import type { Transaction } from "./database.ts";

/** Rows as format 1 has them. Today's types would change under this file. */
interface Message {
  role: string;
  content?: unknown;
  toolCallId?: string;
  toolCalls?: { id: string; function: { name: string; arguments: string } }[];
  error?: string;
}

interface Activity {
  toolCallId?: string;
  names?: Record<string, string>;
  received?: Record<string, { name: string }>;
}

/**
 * Format 2: a value states its origin and role, and a call's result carries its record. Format 1
 * has a tool's own words only inside the text for the model, so here they are cut out of it.
 */
export async function recordCalls(transaction: Transaction): Promise<void> {
  // As text, since jsonb would reorder a call's arguments.
  await transaction.query(`
    UPDATE thread_values SET facts = (
      SELECT json_object_agg(field, CASE field WHEN 'origin' THEN (
        '{"doubts":[],"type":"' || CASE
          WHEN starts_with(thread_values.key, 'files/upload/') THEN 'upload"'
          WHEN starts_with(thread_values.key, 'workbench/draw/') THEN 'drawing"'
          WHEN starts_with(thread_values.key, 'workbench/select/') THEN 'selection"'
          WHEN starts_with(thread_values.key, 'mcp/client/') THEN 'client"'
          WHEN content->>'callId' IS NULL THEN 'call","callId":"value-' || seq || '"'
          ELSE 'call"' END || ',' || substr(content::text, 2))::json ELSE content END)
      FROM (
        SELECT * FROM json_each(facts) UNION ALL
        SELECT 'role', to_json(role) FROM (VALUES
          ('chart', '/chart/spec$'), ('area', '/(search_area|place|drawing)$'), ('link', '^geoui/.*/url$')
        ) AS roles (role, pattern) WHERE thread_values.key ~ pattern
      ) AS fields (field, content))`);

  await transaction.query("DECLARE turns CURSOR FOR SELECT thread_id, turn, messages FROM runs");
  for (;;) {
    const runs = await transaction.query<{ thread_id: string; turn: number; messages: Message[] }>(
      "FETCH 50 FROM turns",
    );
    if (runs.length === 0) break;
    for (const { thread_id, turn, messages } of runs) {
      const recorded = messages.map((message) =>
        message.role === "tool"
          ? { ...message, metadata: { call: recordOf(message, messages) } }
          : message,
      );
      await transaction.query(
        "UPDATE runs SET messages = $3::text::json WHERE thread_id = $1 AND turn = $2",
        [thread_id, turn, JSON.stringify(recorded)],
      );
    }
  }
  await transaction.query("CLOSE turns");
}

function recordOf({ toolCallId: id, content, error }: Message, turn: Message[]): object {
  const call = turn.flatMap(({ toolCalls = [] }) => toolCalls).find((each) => each.id === id);
  const { names = {}, received = {} }: Activity = Object.assign(
    {},
    ...turn
      .flatMap((message) => (message.role === "activity" ? [message.content as Activity] : []))
      .filter(({ toolCallId }) => toolCallId === id),
  );
  const parsed = parseJson(call?.function.arguments ?? "");
  const given = isRecord(parsed) ? parsed : {};
  // `@state:rows` meant the newest write at the time.
  for (const [parameter, { name }] of Object.entries(received)) {
    if (Object.hasOwn(given, parameter)) given[parameter] = `@state:${name}`;
  }
  const text = String(content);
  return {
    id,
    tool: call?.function.name ?? "",
    arguments: given,
    read: Object.values(received).map(({ name }) => name),
    made: names,
    doubts: [],
    outcome: error
      ? { failure: parseJson(text) }
      : { message: text.split(/(?:^|\n)\[state updated: /)[0] },
  };
}
