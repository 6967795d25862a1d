import type { Message } from "@ag-ui/core";
import type { Claim } from "../wire/claims.ts";
import type { TurnStatus } from "../wire/threads.ts";
import { activitiesIn } from "./calls.ts";
import { isCommand } from "./commands.ts";

/** One message of the agent's, with its marks. */
export interface Passage {
  id: string;
  text: string;
  claims: Claim[];
  /** It was given as the answer, and another has followed it. */
  isDraft: boolean;
  /** Code wrote it, as it does a command's reply. It is plain text, and may quote rows. */
  isOurs: boolean;
}

/** What the agent said in a turn. Until a message has its verdict, no figure in it counts as checked. */
export function passagesOf(turn: {
  text: string;
  status: TurnStatus;
  messages: Message[];
}): Passage[] {
  const verdicts = activitiesIn(turn.messages, "answer.grounding");
  const said = turn.messages
    .filter((message) => message.role === "assistant")
    .filter(({ content }) => content?.trim());
  return said.map(({ id, content: text = "", toolCalls }, index) => {
    const claims = verdicts.findLast(({ messageId }) => messageId === id)?.claims;
    // A command's reply, and a finished turn's closing words that have no verdict, are our own.
    const isOurs =
      !claims && (isCommand(turn.text) || (/^(finished|asked)$/.test(turn.status) && !toolCalls));
    const isDraft =
      Boolean(claims) && !toolCalls && index < said.length - 1 && turn.status !== "asked";
    return { id, text, claims: claims ?? (isOurs ? [] : unchecked(text)), isDraft, isOurs };
  });
}

export function unchecked(text: string): Claim[] {
  return [...text.matchAll(/\p{Nd}+(?:[.,]\p{Nd}+)*/gu)].map(({ 0: digits, index: start }) => ({
    text: digits,
    start,
    end: start + digits.length,
    status: "unsupported",
    reason: "uncited",
    source: null,
  }));
}

/** Replaces each claim's text by what `mark` makes of it. */
export function withMarks(
  { text, claims }: Pick<Passage, "text" | "claims">,
  mark: (claim: Claim, shown: string) => string,
): string {
  let written = "";
  let done = 0;
  for (const claim of claims.toSorted((a, b) => a.start - b.start)) {
    if (claim.start < done) continue;
    written += text.slice(done, claim.start) + mark(claim, text.slice(claim.start, claim.end));
    done = claim.end;
  }
  return written + text.slice(done);
}

/** A message as the model wrote it, so that it goes on citing. */
export function withCitations(passage: Pick<Passage, "text" | "claims">): string {
  return withMarks(passage, ({ source }, shown) =>
    source?.sql ? `{{${shown} | ${source.sql.replace(/^SELECT /, "")}}}` : shown,
  );
}
