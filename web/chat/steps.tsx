import { Check, ChevronRight, CircleAlert, Minus } from "lucide-react";
import { lazy, useEffect, useState } from "react";
import { count } from "../../src/base/text.ts";
import type { ChatTurn } from "../store/conversation.ts";
import { Boundary } from "../ui/boundary.tsx";
import { formatDuration } from "../ui/format.ts";
import { Progress, Spinner } from "../ui/status.tsx";
import { Arguments } from "../values/arguments.tsx";
import { plainName } from "../values/tool-names.ts";
import type { Step } from "./turn-parts.ts";
import "./steps.css";

const RowPreview = lazy(() => import("./row-preview.tsx"));

function Stopwatch() {
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    const start = Date.now();
    const timer = setInterval(() => setSeconds(Math.round((Date.now() - start) / 1000)), 1000);
    return () => clearInterval(timer);
  }, []);
  return <span aria-hidden>{seconds > 1 && ` · ${seconds} s`}</span>;
}

function StepIcon({ step, running }: { step: Step; running: boolean }) {
  if (step.failure) return <CircleAlert className="step-failure" />;
  if (step.said !== undefined) return <Check />;
  return running ? <Spinner /> : <Minus />;
}

export function StepDetail({ step, running }: { step: Step; running: boolean }) {
  const { failure } = step;
  return (
    <li className="step">
      <StepIcon step={step} running={running} />
      <p>
        <strong>{plainName(step.tool)}</strong> <code className="hint">{step.tool}</code>
      </p>
      <Arguments given={step.arguments} />
      {failure ? (
        <p className="step-result step-failure">
          {failure.detail} {failure.fix_hint}
        </p>
      ) : (
        step.said && <p className="step-result">{step.said}</p>
      )}
      <Boundary what="The preview">
        {step.made.map((name) => (
          <RowPreview key={name} name={name} />
        ))}
      </Boundary>
    </li>
  );
}

function summarise({ startedAt, endedAt }: ChatTurn, steps: Step[]): string {
  const failed = steps.filter(({ failure }) => failure).length;
  return [
    count(steps.length, "step"),
    failed > 0 && `${failed} failed`,
    endedAt && formatDuration(endedAt - startedAt),
  ]
    .filter(Boolean)
    .join(" · ");
}

/** A turn's tool calls, folded into one line that says what is going on or how long it took. */
export function Steps({ turn, steps }: { turn: ChatTurn; steps: Step[] }) {
  const [open, setOpen] = useState(false);
  const running = turn.status === "running";
  if (!running && steps.length === 0) return null;
  const current = steps.find(({ said }) => said === undefined);
  const progress = running ? current?.progress : undefined;
  return (
    <div className="steps">
      <button
        type="button"
        className="steps-line"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        {running ? <Spinner /> : <ChevronRight className="steps-chevron" />}
        {running ? (
          <span>
            {current ? plainName(current.tool) : "Working"}…
            <Stopwatch />
          </span>
        ) : (
          summarise(turn, steps)
        )}
      </button>
      {progress && (
        <Progress label="Progress of this step" share={progress.done / progress.total} />
      )}
      {open && (
        <ol>
          {steps.map((step) => (
            <StepDetail key={step.id} step={step} running={running} />
          ))}
        </ol>
      )}
    </div>
  );
}
