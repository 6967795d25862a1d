import { Check, ChevronRight, CircleAlert, CircleHelp, Minus } from "lucide-react";
import { lazy, useEffect, useState } from "react";
import { count } from "../../src/base/text.ts";
import { activitiesIn, type Call } from "../../src/transcript/calls.ts";
import { speaksSql } from "../../src/transcript/titles.ts";
import type { ChatTurn } from "../threads/state.ts";
import { Boundary } from "../ui/boundary.tsx";
import { formatDuration } from "../ui/format.ts";
import { Progress, Spinner } from "../ui/status.tsx";
import { Arguments } from "../values/arguments.tsx";
import { useTitled } from "../values/titled.tsx";
import { useToolTitle } from "../values/titles.ts";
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

/** A command that asks something has failed only for a program, which has no buttons to press. */
const failureOf = ({ failure, question }: Call) => (question ? undefined : failure);

function StepIcon({ step, running }: { step: Call; running: boolean }) {
  if (step.question) return <CircleHelp />;
  if (step.failure) return <CircleAlert className="step-failure" />;
  if (step.message !== undefined) return <Check />;
  return running ? <Spinner /> : <Minus />;
}

export function StepDetail({ step, running }: { step: Call; running: boolean }) {
  const failure = failureOf(step);
  const said = step.question ? "Stopped to ask you." : step.message;
  const titleOf = useToolTitle();
  const titled = useTitled();
  const told = failure ? `${failure.detail} ${failure.fix_hint ?? ""}` : said;
  return (
    <li className="step">
      <StepIcon step={step} running={running} />
      <p>
        <strong>{titleOf(step.tool)}</strong> <code className="hint">{step.tool}</code>
        {step.scratch && <span className="hint"> · only to look</span>}
      </p>
      <Arguments given={step.arguments} />
      {told && (
        <p className={failure ? "step-result step-failure" : "step-result"}>
          {speaksSql(step) ? told : titled(told)}
        </p>
      )}
      <Boundary what="The preview">
        {Object.values(step.made).map((name) => (
          <RowPreview key={name} name={name} />
        ))}
      </Boundary>
    </li>
  );
}

function summarise({ startedAt, endedAt }: ChatTurn, steps: Call[]): string {
  const failed = steps.filter(failureOf).length;
  return [
    count(steps.length, "step"),
    failed > 0 && `${failed} failed`,
    endedAt && formatDuration(endedAt - startedAt),
  ]
    .filter(Boolean)
    .join(" · ");
}

/** A turn's tool calls, folded into one line that says what is going on or how long it took. */
export function Steps({ turn, steps }: { turn: ChatTurn; steps: Call[] }) {
  const [open, setOpen] = useState(false);
  const titleOf = useToolTitle();
  const running = turn.status === "running";
  if (!running && steps.length === 0) return null;
  const current = steps.find(
    ({ message, failure, question }) => message === undefined && !failure && !question,
  );
  const progress = activitiesIn(turn.messages, "tool.progress").findLast(
    ({ toolCallId }) => running && toolCallId === current?.id,
  );
  const last = turn.messages.at(-1);
  const isSummarising = last?.role === "activity" && last.activityType === "memory.summary";
  const wait = activitiesIn(turn.messages, "run.waiting").at(-1);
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
            {current
              ? titleOf(current.tool)
              : isSummarising
                ? "Summarising earlier turns"
                : "Working"}
            …
            <Stopwatch />
          </span>
        ) : (
          summarise(turn, steps)
        )}
      </button>
      {running && wait?.waiting && (
        <p className="hint" role="status">
          {wait.display}
        </p>
      )}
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
