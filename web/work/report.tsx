import type { ReactNode } from "react";
import type { ReplayReport, RowExample, StepReport } from "../../src/wire/replays.ts";
import { humanize } from "../ui/format.ts";
import { Notice } from "../ui/status.tsx";
import { useToolTitle } from "../values/titles.ts";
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

/** What a replay found. Only what differs is listed. */
export function Report({ report }: { report: ReplayReport }) {
  const differs = ({ status }: { status: string }) => status !== "same";
  return (
    <>
      <div role="status">
        <Notice tone={report.same ? "success" : "warning"}>{report.summary}</Notice>
      </div>
      <Part title="Figures in the answers">
        {report.figures.filter(differs).map(({ turn, display, question }) => (
          <li key={`${turn} ${display}`}>
            {display}
            <p className="hint">{question}</p>
          </li>
        ))}
      </Part>
      <Part title="Newer data">
        {report.releases.map(({ name, was, now }) => (
          <li key={name}>
            {name}: {was} → {now}
          </li>
        ))}
      </Part>
      <Part title="Steps">
        {report.steps.filter(differs).map((step) => (
          <StepChange key={step.step} {...step} />
        ))}
      </Part>
    </>
  );
}
