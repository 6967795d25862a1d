import type { Message } from "@ag-ui/core";
import { activitiesIn } from "../../src/transcript/calls.ts";
import type { Claim } from "../../src/wire/claims.ts";

export interface Passage {
  id: string;
  text: string;
  claims: Claim[];
  /** It was checked as the answer, and the model had to answer again. */
  isRevised: boolean;
}

export function passagesOf(messages: Message[]): Passage[] {
  const groundings = activitiesIn(messages, "answer.grounding");
  const texts = messages.flatMap((message) =>
    message.role === "assistant" && message.content?.trim()
      ? [{ id: message.id, text: message.content, isAnswer: !message.toolCalls?.length }]
      : [],
  );
  return texts.map(({ id, text, isAnswer }, index) => {
    const claims = groundings.findLast(({ messageId }) => messageId === id)?.claims;
    return {
      id,
      text,
      claims: claims ?? [],
      isRevised: isAnswer && !!claims && index < texts.length - 1,
    };
  });
}
