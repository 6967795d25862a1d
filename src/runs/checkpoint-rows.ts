import type { SavedStep } from "../agent/turn.ts";

/**
 * The part of a statement that makes `step` its thread's only checkpoint, in the tables that
 * LangGraph's PostgresSaver reads. It follows a clause named `run`, and `taken` parameters.
 */
export function savingStep(step: SavedStep | undefined, taken: number) {
  if (!step) return { sql: "", parameters: [] };
  const [id, checkpoint, metadata, channels, versions, values] = [1, 2, 3, 4, 5, 6].map(
    (index) => `$${taken + index}`,
  );
  const sql = `, blobs AS (
      INSERT INTO checkpoint_blobs (thread_id, channel, version, type, blob)
      SELECT thread_id, channel, version, CASE WHEN value IS NULL THEN 'empty' ELSE 'json' END,
        convert_to(value, 'UTF8')
      FROM run, unnest(${channels}::text[], ${versions}::text[], ${values}::text[])
        AS changed (channel, version, value)
      ON CONFLICT (thread_id, channel)
      DO UPDATE SET version = excluded.version, type = excluded.type, blob = excluded.blob
    ), writes AS (
      DELETE FROM checkpoint_writes WHERE thread_id IN (SELECT thread_id FROM run)
    ), checkpoint AS (
      INSERT INTO checkpoints (thread_id, turn, checkpoint_id, checkpoint, metadata)
      SELECT thread_id, turn, ${id}, ${checkpoint}::text::jsonb, ${metadata}::text::jsonb FROM run
      ON CONFLICT (thread_id) DO UPDATE SET turn = excluded.turn, metadata = excluded.metadata,
        checkpoint_id = excluded.checkpoint_id, checkpoint = excluded.checkpoint
    )`;
  const changed = Object.values(step.changed);
  const parameters = [
    step.checkpoint.id,
    JSON.stringify(step.checkpoint),
    JSON.stringify(step.metadata),
    Object.keys(step.changed),
    changed.map(({ version }) => version),
    changed.map(({ value }) => JSON.stringify(value) ?? null),
  ];
  return { sql, parameters };
}
