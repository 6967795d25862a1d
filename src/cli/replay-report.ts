import type {
  AnswerReport,
  ColumnQuestion,
  Mapping,
  ReplayReport,
  RowExample,
  SentenceReport,
  StepReport,
} from "../wire/replays.ts";

const SIGNS = { added: "+", removed: "-", altered: "~" };
const LABELS = { holds: "holds", updated: "updated", false: "FALSE", check: "CHECK", words: "" };
const INDENT = " ".repeat(15);

/** A replay's report for a terminal. `mapping` is the one that it was given. */
export function describeReplay(report: ReplayReport, mapping: Mapping): string {
  const { steps, figures, answers, questions, releases, summary } = report;
  // A recipe of version 1 has figures, and not their sentences.
  const moved = figures.filter(
    ({ status, turn }) => status !== "same" && !answers.some((it) => it.turn === turn),
  );
  const sections =
    questions.length > 0
      ? [[summary], ...questions.map(describeQuestion), describeProposal(questions, mapping)]
      : [
          steps.flatMap(describeStep),
          releases.map(({ name, was, now }) => `${name}: release ${was}, now ${now}`),
          ...answers.map(describeAnswer),
          moved.map(({ turn, display }) => `Answer ${turn}: ${display}`),
          [summary],
        ];
  return sections.flatMap((lines) => lines.join("\n") || []).join("\n\n");
}

function describeStep({ step, tool, outputs, status, reason, changes }: StepReport): string[] {
  const details = changes.flatMap(({ name, display, examples }) => [
    `${name}: ${display}`,
    ...examples.map(describeRow),
  ]);
  return [
    `${String(step).padStart(3)}  ${status.padEnd(8)}  ${tool}${outputs.length ? ` → ${outputs.join(", ")}` : ""}`,
    ...[...(reason ? [reason] : []), ...details].map((line) => INDENT + line),
  ];
}

function describeRow({ change, label, cells }: RowExample): string {
  const altered = cells.map(
    ({ column, was, now }) => `${column} ${was ?? "empty"} → ${now ?? "empty"}`,
  );
  return `  ${SIGNS[change]} ${label}${altered.length ? `: ${altered.join("; ")}` : ""}`;
}

function describeAnswer({ turn, question, sentences }: AnswerReport): string[] {
  if (sentences.every(({ status }) => status === "holds" || status === "words")) return [];
  return [`Answer ${turn}: ${question}`, ...sentences.flatMap(describeSentence)];
}

function describeSentence({ status, parts, reasons }: SentenceReport): string[] {
  const pieces = parts.map(({ text, now, unchecked }) =>
    now ? `[${text} → ${now}]` : `${text}${unchecked ? " (not checked)" : ""}`,
  );
  return [
    `     ${LABELS[status].padEnd(8)}  ${pieces.join("")}`,
    ...reasons.map((reason) => `${INDENT}  ${reason}`),
  ];
}

function describeQuestion({
  input,
  title,
  columns,
  candidates,
  readings,
}: ColumnQuestion): string[] {
  const withExamples = ({ name, examples }: ColumnQuestion["candidates"][number]) =>
    `“${name}”${examples.length > 0 ? ` (${examples.join("; ")})` : ""}`;
  return [
    `${title}, in place of ${input}:`,
    ...columns.map(
      (it) =>
        `  ${it.proposed ? `Is ${withExamples(it)} now “${it.proposed}”?` : `Where is ${withExamples(it)}?`} ${it.why}`,
    ),
    ...(candidates.length > 0
      ? [`  Not yet matched: ${candidates.map(withExamples).join(", ")}`]
      : []),
    ...readings.map(
      ({ text, choices }) =>
        `  ${text} As its "reading", give ${choices.map((it) => JSON.stringify(it.corrections)).join(" or ")}.`,
    ),
  ];
}

function describeProposal(questions: ColumnQuestion[], mapping: Mapping): string[] {
  const proposed = { ...mapping };
  for (const { input, columns } of questions) {
    const answers = Object.fromEntries(columns.map(({ name, proposed }) => [name, proposed]));
    proposed[input] = { ...mapping[input], columns: { ...mapping[input]?.columns, ...answers } };
  }
  return [
    "Check this, save it as a file, and give that with --mapping. A null says that the column is gone.",
    JSON.stringify(proposed, null, 2),
  ];
}
