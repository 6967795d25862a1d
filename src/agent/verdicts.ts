import { readPrompt } from "../base/package.ts";
import { count, cut } from "../base/text.ts";
import { callsIn } from "../transcript/calls.ts";
import { verdictOf } from "../transcript/marks.ts";
import { present } from "./present.ts";
import type { Session } from "./state.ts";

const MEND = readPrompt("mend");
const MAX_FAULTS_TOLD = 30;

/**
 * Checks one message as the model wrote it, and reports the verdicts. Gives what the model should
 * mend, if anything. `replaces` is the draft that it mends.
 */
export async function checkMessage(
  { turn, checker }: Session,
  { id: messageId, text }: { id: string; text: string },
  replaces?: string,
): Promise<string | undefined> {
  const { reporter } = turn;
  const { claims, read, faults } = await checker.verdictsOn(messageId, text);
  const traced = claims.filter(({ status }) => status !== "unsupported").length;
  const display = `${traced} of ${count(claims.length, "figure")} traced to data`;
  reporter.activity({
    activityType: "answer.grounding",
    content: { messageId, claims, ...(replaces && { replaces }), display },
  });

  const cited = read.flatMap(({ lineage }) => lineage);
  if (!turn.signal.aborted)
    await present(
      turn,
      read.flatMap(({ lineage }) => lineage[0] ?? []),
    );
  // An answer that cites nothing rests on what its turn made.
  const made = callsIn(reporter.messages).filter((call) => Object.keys(call.made).length > 0);
  const behind = cited
    .toSorted((a, b) => a.seq - b.seq)
    .flatMap(({ origin }) => (origin.type === "call" ? origin.callId : []));
  const ids = [...new Set(claims.length > 0 ? behind : made.map(({ id }) => id))];
  reporter.activity(
    {
      activityType: "answer.citations",
      content: { ids, display: `The answer rests on ${count(ids.length, "call")}` },
    },
    `citations-${reporter.messages[0]?.id}`,
  );

  const lines = faults.map(({ claim, doubts }) => {
    const error = claim.reason === "failed" && !claim.source?.gives && claim.source?.how;
    const remarks = [claim.reason && (error || verdictOf(claim)), ...doubts];
    return `- ${JSON.stringify(cut(claim.text, 80))}: ${remarks.filter(Boolean).join(" ")}`;
  });
  const told = [...new Set(lines)].slice(0, MAX_FAULTS_TOLD).join("\n");
  return told ? MEND.replace("{faults}", () => told) : undefined;
}
