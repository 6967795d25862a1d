import { count } from "../../base/text.ts";
import type { Claim } from "../../wire/claims.ts";
import type { Turn } from "../turn.ts";
import { Evidence } from "./evidence.ts";
import { findClaims } from "./results.ts";

/** An answer is checked against this much of its thread, and this much of it is checked. */
const REMEMBERED_TURNS = 30;
const REMEMBERED_VALUES = 120;
const MAX_CHARACTERS = 20_000;

export interface Answer {
  messageId: string;
  text: string;
}

/**
 * Traces an answer's figures, with no model, and reports `answer.grounding` and `answer.citations`.
 * Gives the text of each one that is unsupported. A fault here costs the answer
 * its marks, and nothing else.
 */
export async function traceAnswer(turn: Turn, answer: Answer): Promise<string[]> {
  try {
    return await traceAndReport(turn, answer);
  } catch (error) {
    turn.signal.throwIfAborted();
    turn.services.log.error({ error }, "An answer could not be checked");
    turn.reporter.activity({
      activityType: "answer.grounding",
      content: {
        messageId: answer.messageId,
        claims: [],
        display: "This answer could not be checked",
      },
    });
    return [];
  }
}

async function traceAndReport(turn: Turn, { messageId, text }: Answer): Promise<string[]> {
  const { thread, reporter, toolbox, services, signal } = turn;
  const evidence = new Evidence(
    services.engine,
    [...turn.history.slice(-REMEMBERED_TURNS), reporter.messages],
    await thread.values.list(REMEMBERED_VALUES),
    (tool) => Boolean(toolbox.find(tool)?.tool.usesModel),
  );
  const readers = { engine: services.engine, values: thread.values, signal };
  const claims = await findClaims(text.slice(0, MAX_CHARACTERS), evidence, readers);
  const ids = citedCalls(claims, evidence);
  const unsupported = claims.filter(({ status }) => status === "unsupported");
  const display = `${claims.length - unsupported.length} of ${count(claims.length, "claim")} traced to data`;
  reporter.activity({ activityType: "answer.grounding", content: { messageId, claims, display } });
  reporter.activity(
    {
      activityType: "answer.citations",
      content: { ids, display: `The answer rests on ${count(ids.length, "call")}` },
    },
    // A mended answer's citations replace the first one's.
    `citations-${reporter.messages[0]?.id}`,
  );
  return unsupported.map((claim) => claim.text);
}

/** The calls behind the traced claims, oldest first. An answer with none rests on its turn's calls. */
function citedCalls(claims: Claim[], evidence: Evidence): string[] {
  const sources = claims.flatMap(({ source }) => source ?? []);
  const cited = new Set([
    ...sources.map(({ toolCallId }) => toolCallId),
    ...evidence
      .lineage(sources.flatMap(({ name }) => name ?? []))
      .map(({ origin }) => (origin.type === "call" ? origin.callId : undefined)),
  ]);
  const isCited = ({ id, isThisTurn, outputs }: Evidence["calls"][number]) =>
    claims.length > 0 ? cited.has(id) : isThisTurn && outputs.length > 0;
  return evidence.calls
    .filter(isCited)
    .map(({ id }) => id)
    .reverse();
}
