import {
  type Event,
  EventType,
  type Message,
  type RunErrorEvent,
  type RunFinishedEvent,
} from "@ag-ui/core";
import type { SavedStep } from "../agent/turn.ts";
import { codeOf } from "../base/problem.ts";
import { cleanJson } from "../base/text.ts";
import { FOREIGN_KEY_VIOLATION, type Session, UNIQUE_VIOLATION } from "../postgres/database.ts";
import type { TurnStatus } from "../wire/threads.ts";
import { savingStep } from "./checkpoint-rows.ts";

export type Ending = RunFinishedEvent | RunErrorEvent;

export interface RunKey {
  /** The thread's own id, and not its name. */
  threadId: string;
  turn: number;
  /** A turn that is taken up again has a new run in its old one's place. */
  id: string;
}

export interface RunRecord extends RunKey {
  question: string;
  status: TurnStatus;
  processKey: number;
  ending: Ending | null;
  startedAt: Date;
  endedAt: Date | null;
}

/** Events that were stored together. Ids count from 1 in each run. */
export interface Batch {
  lastId: number;
  events: Event[];
  /** The agent's checkpoint as of these events. It is written with them, so the two always agree. */
  step?: SavedStep;
}

export interface NewRun extends RunKey {
  question: Message;
  started: Event;
  title: string;
  agent: string | null;
  processKey: number;
  /** The most that the thread's owner may have going. */
  limit: number;
}

export type Claimed = "inserted" | "taken" | "too_many" | "deleted";

export function selectRuns(
  session: Session,
  clause: string,
  parameters: unknown[],
): Promise<RunRecord[]> {
  return session.query(
    `SELECT thread_id AS "threadId", turn, id, question, status, process_key AS "processKey", ending,
       started_at AS "startedAt", ended_at AS "endedAt" FROM runs WHERE ${clause}`,
    parameters,
  );
}

/** Each turn's messages, up to the turn `through`. A running turn has only its question. */
export async function readMessages(
  session: Session,
  threadId: string,
  through: number,
): Promise<Message[][]> {
  const rows = await session.query<{ messages: Message[] }>(
    "SELECT messages FROM runs WHERE thread_id = $1 AND turn <= $2 ORDER BY turn",
    [threadId, through],
  );
  return rows.map(({ messages }) => messages);
}

export function readBatches(session: Session, run: RunKey, afterId: number): Promise<Batch[]> {
  return session.query(
    `SELECT last_id AS "lastId", batch AS events FROM events
     WHERE thread_id = $1 AND turn = $2 AND last_id > $3 ORDER BY last_id`,
    [run.threadId, run.turn, afterId],
  );
}

/** Claims the turn and stores the question and the first event, all or nothing. */
export async function insertRun(session: Session, run: NewRun): Promise<Claimed> {
  try {
    const rows = await session.query(
      `WITH run AS (
         INSERT INTO runs (thread_id, turn, id, question, process_key, messages)
         SELECT id, $2, $3, $4, $5, $6::text::json FROM threads t WHERE id = $1 AND $10 > (
           SELECT count(*) FROM runs JOIN threads o ON o.id = thread_id
           WHERE status = 'running' AND o.owner = t.owner)
         RETURNING thread_id, turn
       ), thread AS (
         UPDATE threads SET title = CASE title WHEN '' THEN $8 ELSE title END, agent = $9
         WHERE id IN (SELECT thread_id FROM run)
       )
       INSERT INTO events SELECT thread_id, turn, 1, $7::text::json FROM run RETURNING turn`,
      [
        run.threadId,
        run.turn,
        run.id,
        run.question.content,
        run.processKey,
        cleanJson([run.question]),
        cleanJson([run.started]),
        run.title,
        run.agent,
        run.limit,
      ],
    );
    if (rows.length > 0) return "inserted";
    const threads = await session.query("SELECT FROM threads WHERE id = $1", [run.threadId]);
    return threads.length > 0 ? "too_many" : "deleted";
  } catch (error) {
    if (codeOf(error) === UNIQUE_VIOLATION) return "taken";
    if (codeOf(error) === FOREIGN_KEY_VIOLATION) return "deleted";
    throw error;
  }
}

/** Safe to repeat. False when the run is over: given up for dead, or its thread deleted. */
export async function appendBatch(session: Session, run: RunKey, batch: Batch): Promise<boolean> {
  const saving = savingStep(batch.step, 5);
  const rows = await session.query(
    `WITH run AS (
       SELECT thread_id, turn FROM runs
       WHERE thread_id = $1 AND turn = $2 AND id = $5 AND status = 'running' FOR SHARE
     ), logged AS (
       INSERT INTO events SELECT thread_id, turn, $3, $4::text::json FROM run WHERE $4 <> '[]'
       ON CONFLICT (thread_id, turn, last_id) DO UPDATE SET batch = excluded.batch
     )${saving.sql}
     SELECT turn FROM run`,
    [run.threadId, run.turn, batch.lastId, cleanJson(batch.events), run.id, ...saving.parameters],
  );
  return rows.length > 0;
}

/** Stores the last events and frees the thread, all or nothing. False if it had already ended. */
export async function endRun(
  session: Session,
  run: RunKey,
  batch: Batch,
  messages: Message[],
): Promise<boolean> {
  const ending = batch.events.at(-1);
  const saving = savingStep(batch.step, 8);
  const rows = await session.query(
    `WITH thread AS (SELECT id FROM threads WHERE id = $1 FOR NO KEY UPDATE), run AS (
       UPDATE runs SET status = $5, messages = $6::text::json, ending = $7::text::json, ended_at = now()
       WHERE thread_id IN (SELECT id FROM thread) AND turn = $2 AND id = $8 AND status = 'running'
       RETURNING thread_id, turn
     ), freed AS (
       UPDATE threads SET ended_turns = $2, updated_at = now() WHERE id IN (SELECT thread_id FROM run)
     )${saving.sql}
     INSERT INTO events SELECT thread_id, turn, $3, $4::text::json FROM run RETURNING turn`,
    [
      run.threadId,
      run.turn,
      batch.lastId,
      cleanJson(batch.events),
      statusOf(ending),
      cleanJson(messages),
      cleanJson(ending),
      run.id,
      ...saving.parameters,
    ],
  );
  return rows.length > 0;
}

export function statusOf(ending: Event | undefined): TurnStatus {
  if (ending?.type !== EventType.RUN_FINISHED) return "failed";
  if (ending.outcome?.type === "interrupt") return "asked";
  return ending.outcome?.type === "cancelled" ? "cancelled" : "finished";
}
