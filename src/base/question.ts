import { Problem, type Question } from "./problem.ts";

/**
 * Throw this from any depth of a tool, before it has stored anything. In a turn, the user gets the
 * question with buttons. A caller with no user at hand gets a failure of that `kind`, which says what
 * to send for each answer.
 */
export function asking(kind: string, question: Question, detail = question.text): Problem {
  const ways = question.options.flatMap((option) =>
    option.arguments ? JSON.stringify(option.arguments) : [],
  );
  const fixHint = question.consent
    ? 'If the user agrees, call again with {"consent":true}.'
    : `Call again with one of: ${ways.join(", ")}.`;
  return new Problem(kind, detail, { question, ...(ways.length > 0 && { fixHint }) });
}

/** The option that a reply names. */
export function chosenBy<Labelled extends { label: string }>(
  reply: string,
  options: Labelled[],
): Labelled | undefined {
  return options.find(({ label }) => label.trim().toLowerCase() === reply.trim().toLowerCase());
}
