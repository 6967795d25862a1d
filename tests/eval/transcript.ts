import { describeScore } from "./summary.ts";

const fenced = (text) => `\`\`\`\`\n${text}\n\`\`\`\``;

function describeTurn({ said, calls, drafts, answer, options, claims, failure, clarified }, at) {
  const marks = claims.map(({ text, status, reason }) => `${text} (${reason ?? status})`);
  return [
    `## Turn ${at + 1}`,
    `**User:** ${said}`,
    clarified && `**Asked:** ${clarified.question}\n\n**User:** ${clarified.reply}`,
    ...calls.map((call) =>
      fenced(`${call.name} ${JSON.stringify(call.arguments)}\n\n${call.result}`),
    ),
    ...drafts.map((draft) => `**Said earlier:** ${draft}`),
    `**Answer:** ${answer}`,
    options && `**Buttons:** ${options.join(" · ")}`,
    marks.length > 0 && `**Claims:** ${marks.join(" · ")}`,
    failure && `**Failed:** ${failure}`,
  ];
}

/** A trace and its score as Markdown, for reading. */
export function transcriptOf(trace, score) {
  const parts = [
    `# ${trace.scenario}`,
    fenced(describeScore(score)),
    ...trace.turns.flatMap(describeTurn),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}
