import { Copy, History, RotateCcw } from "lucide-react";
import { lazy, memo, Suspense } from "react";
import type { ProblemBody } from "../../src/base/problem.ts";
import { callsIn, presentedIn } from "../../src/transcript/calls.ts";
import { isCommand } from "../../src/transcript/commands.ts";
import { markedText } from "../../src/transcript/marks.ts";
import { type Passage, passagesOf } from "../../src/transcript/passages.ts";
import { speaksSql } from "../../src/transcript/titles.ts";
import { showDialog } from "../store/dialog.ts";
import { notifyFailure } from "../store/toasts.ts";
import { currentThread, useThread } from "../threads/current.ts";
import type { ChatTurn } from "../threads/state.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { copyText } from "../ui/clipboard.ts";
import { Notice } from "../ui/status.tsx";
import { WithCode } from "../ui/with-code.tsx";
import { useTitled } from "../values/titled.tsx";
import { FramedViews } from "../views/host/framed-views.tsx";
import { retry } from "./actions.ts";
import { Choices } from "./choices.tsx";
import { ClaimNotes, ClaimTally } from "./claims.tsx";
import { LinkFilter, offersFilter } from "./link-filter.tsx";
import { Results } from "./results.tsx";
import { Steps } from "./steps.tsx";
import { UserMessage } from "./user-message.tsx";
import "./turn.css";

const Markdown = lazy(() => import("./markdown.tsx"));

function Prose({ text, claims, isDraft }: Passage) {
  const prose = (
    <div className="prose">
      <Suspense fallback={<p>{text}</p>}>
        <Markdown text={text} claims={claims} />
      </Suspense>
    </div>
  );
  if (!isDraft) return prose;
  return (
    <details className="first-draft">
      <summary className="hint">A first draft, revised after it was checked</summary>
      {prose}
    </details>
  );
}

/** What a tool said, with no model between. */
function Reply({ text, ...passage }: Passage) {
  return <Prose {...passage} text={useTitled()(text)} />;
}

function CopyAnswer({ said }: { said: Passage[] }) {
  const titled = useTitled();
  const copy = () => copyText(titled(markedText(said)));
  return <IconButton small icon={Copy} label="Copy the answer" onClick={copy} />;
}

function Failure({ problem }: { problem?: ProblemBody }) {
  const { error = "", detail = "This turn did not finish.", fix_hint = "" } = problem ?? {};
  const change = /^(model|ollama)_/.test(error) && (
    <Button small onClick={() => showDialog("model")}>
      Change model
    </Button>
  );
  return (
    <Notice tone="danger" action={change}>
      <WithCode text={`${detail} ${fix_hint}`} />
    </Notice>
  );
}

function StepBack({ number }: { number: number }) {
  const isViewed = useThread(({ viewedTurn }) => viewedTurn === number);
  function toggle(): void {
    currentThread().viewTurn(isViewed ? null : number);
    if (!isViewed) currentThread().showPane("map");
  }
  return (
    <IconButton
      small
      icon={History}
      label="See the map as it was"
      aria-pressed={isViewed}
      onClick={toggle}
    />
  );
}

export const Turn = memo(function Turn({ turn, isLast }: { turn: ChatTurn; isLast: boolean }) {
  const steps = callsIn(turn.messages);
  const passages = passagesOf(turn);
  const said = passages.filter(({ isDraft }) => !isDraft);
  const claims = said.flatMap((passage) => passage.claims);
  // Turns stored by 0.1.0 hold their question only as the argument of a call.
  const asked =
    turn.status === "asked" &&
    !steps.some(({ question }) => question) &&
    steps.at(-1)?.arguments.question;
  const lastStep = steps.at(-1);
  const running = turn.status === "running";
  const Ours = steps.slice(-1).some(speaksSql) ? Prose : Reply;
  return (
    <article
      className="turn"
      aria-label={`Turn ${turn.number}`}
      aria-busy={running}
      data-turn={turn.number}
      data-command={isCommand(turn.text)}
    >
      <UserMessage turn={turn} />
      <Steps turn={turn} steps={steps} />
      {passages.map((passage) => {
        const Said = passage.isOurs ? Ours : Prose;
        return <Said key={passage.id} {...passage} />;
      })}
      <ClaimNotes claims={claims} />
      <FramedViews messages={turn.messages} steps={steps} />
      <Results names={presentedIn(turn.messages)} />
      {typeof asked === "string" && !said.some(({ text }) => text.includes(asked)) && (
        <p className="prose">{asked}</p>
      )}
      {isLast && turn.status === "asked" && <Choices />}
      {isLast && !running && offersFilter(lastStep) && <LinkFilter call={lastStep} />}
      {turn.status === "cancelled" && <p className="hint">Stopped before it finished.</p>}
      {turn.status === "failed" && <Failure problem={turn.error} />}
      {!running && (
        <footer className="turn-footer">
          <ClaimTally claims={claims} />
          <div className={isLast ? "turn-actions" : "turn-actions on-hover"}>
            {said.length > 0 && <CopyAnswer said={said} />}
            <IconButton
              small
              icon={RotateCcw}
              label="Retry"
              onClick={() => retry(turn).catch(notifyFailure)}
            />
            {!isLast && <StepBack number={turn.number} />}
          </div>
        </footer>
      )}
    </article>
  );
});
