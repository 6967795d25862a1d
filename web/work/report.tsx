import type { ReactNode } from "react";
import type { ReplayReport, RowExample, StepReport } from "../../src/wire/replays.ts";
import { humanize } from "../ui/format.ts";
import { Notice } from "../ui/status.tsx";
import { useToolTitle } from "../values/titles.ts";
import { Answer } from "./sentences.tsx";
import "./work.css";

function Part({ title, children }: { title: string; children: ReactNode[] }) {
  if (children.length === 0) return null;
  return (
    <section className="report-part">
      <h3 className="eyebrow">{title}</h3>
      <ul>{children}</ul>
    </section>
  );
}

function describeRow({ change, label, cells }: RowExample): string {
  const moves = cells.map(
    ({ column, was, now }) => `${column} ${was ?? "empty"} → ${now ?? "empty"}`,
  );
  return [`${humanize(change)}: ${label}`, ...moves].join(" · ");
}

function StepChange({ step, tool, status, reason, changes }: StepReport) {
  const toolTitle = useToolTitle();
  return (
    <li>
      <strong>
        {step}. {toolTitle(tool)}
      </strong>{" "}
      <span className="hint">{status}</span>
      {reason && <p>{reason}</p>}
      {changes.map(({ name, display, examples }) => (
        <div key={name}>
          <code>{name}</code> {display}
          <p className="hint report-rows">{examples.map(describeRow).join("\n")}</p>
        </div>
      ))}
    </li>
  );
}

/** What a replay found: the answers as they now stand, then only what differs. */
export function Report({ report }: { report: ReplayReport }) {
  const { same, summary, answers, figures, releases, steps } = report;
  // An answer from before citations has figures, and not their sentences.
  const bare = figures.filter(
    ({ status, turn }) => status !== "same" && !answers.some((it) => it.turn === turn),
  );
  return (
    <>
      <div role="status">
        <Notice tone={same ? "success" : "warning"}>{summary}</Notice>
      </div>
      {!same && answers.map((answer) => <Answer key={answer.turn} {...answer} />)}
      <Part title="Figures in the answers">
        {bare.map(({ turn, display, question }) => (
          <li key={`${turn} ${display}`}>
            {display}
            <p className="hint">{question}</p>
          </li>
        ))}
      </Part>
      <Part title="Newer data">
        {releases.map(({ name, was, now }) => (
          <li key={name}>
            {name}: {was} → {now}
          </li>
        ))}
      </Part>
      <Part title="Steps">
        {steps
          .filter(({ status, reason }) => status !== "same" || reason)
          .map((step) => (
            <StepChange key={step.step} {...step} />
          ))}
      </Part>
    </>
  );
}
