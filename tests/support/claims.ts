import { expect } from "vitest";

/** The model gives `written`, and again if it is asked to mend it. Gives the turn and its last claims. */
export async function answer(model, thread, written, question = "Tell me.") {
  model.respondWith(() => written);
  const turn = await thread.ask(question);
  const { claims } = turn.activities("answer.grounding").at(-1);
  for (const { text, start, end } of claims) expect(turn.answer.slice(start, end)).toBe(text);
  return { ...turn, claims };
}

/** "141 supported", or for a flagged figure its reason: "999 uncited". */
export const verdicts = (claims) =>
  claims.map(({ text, status, reason }) => `${text} ${reason ?? status}`);
