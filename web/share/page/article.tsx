import { Download, EyeOff } from "lucide-react";
import { isCommand } from "../../../src/transcript/commands.ts";
import type { SharedTurn, SharedValue } from "../../../src/wire/shares.ts";
import { ClaimNotes, ClaimTally } from "../../chat/claims.tsx";
import Markdown from "../../chat/markdown.tsx";
import { titleOf } from "../../ui/format.ts";
import { nameSource, sizeOf } from "../../values/shape.ts";
import { useTitled } from "../../values/titled.tsx";
import { ValueIcon } from "../../values/value-icon.tsx";
import { useReading } from "./reading.ts";

const NO_CLAIMS: [] = [];
const ENDINGS: Partial<Record<SharedTurn["status"], string>> = {
  cancelled: "This answer was stopped before it finished.",
  failed: "This answer did not finish.",
};

interface Opening {
  opened?: SharedValue;
  onOpen(shared: SharedValue): void;
}

/** The questions and answers, to be read from top to bottom. */
export function Article(opening: Opening) {
  const { snapshot, downloadUrl } = useReading();
  const { title, createdAt, turns, values, missing, method } = snapshot;
  const titled = useTitled();
  const day = new Date(createdAt).toLocaleDateString(undefined, { dateStyle: "long" });
  const hasFigures = turns.some(({ passages }) => passages.some(({ claims }) => claims.length > 0));
  const named = new Set(turns.flatMap(({ results }) => results));
  const others = [...values.map(({ value }) => value), ...missing]
    .map(({ name }) => name)
    .filter((name) => !named.has(name));
  // A thread is first titled by its first question, which need not be said twice.
  const isTitle = (turn: SharedTurn) => turn.number === 1 && turn.question.trim() === title;
  return (
    <article className="share-article">
      <header>
        <p className="eyebrow">Plumbline · A snapshot of {day}</p>
        <h1>{title || "Shared data"}</h1>
        {hasFigures && (
          <p className="hint">
            A language model wrote the answers. Press a figure to see the query and rows behind it.
          </p>
        )}
      </header>
      {turns.map((turn) => {
        const claims = turn.passages.flatMap((passage) => passage.claims);
        const isReply = isCommand(turn.question) && claims.length === 0;
        return (
          <section key={turn.number}>
            {!isTitle(turn) && <h2 data-command={isReply}>{turn.question}</h2>}
            {[...turn.passages.entries()].map(([place, passage]) => (
              <div key={place} className="prose">
                <Markdown {...passage} text={isReply ? titled(passage.text) : passage.text} />
              </div>
            ))}
            {turn.abridged && (
              <p className="hint">A reply that may quote withheld rows is left out.</p>
            )}
            {ENDINGS[turn.status] && <p className="hint">{ENDINGS[turn.status]}</p>}
            <ClaimNotes claims={claims} />
            <Results names={turn.results} {...opening} />
            <ClaimTally claims={claims} />
          </section>
        );
      })}
      {others.length > 0 && (
        <section>
          <h2>{turns.length > 0 ? "Other data" : "Data"}</h2>
          <Results names={others} {...opening} />
        </section>
      )}
      <footer>
        <details>
          <summary>Sources and method</summary>
          <div className="prose">
            <Markdown text={method} claims={NO_CLAIMS} />
          </div>
        </details>
        {downloadUrl && (
          <a className="row" href={downloadUrl}>
            <Download /> Save as a file that works offline
          </a>
        )}
      </footer>
    </article>
  );
}

function Results({ names, opened, onOpen }: Opening & { names: string[] }) {
  const { values, missing } = useReading().snapshot;
  const cards = names.flatMap((name) => {
    const shared = values.find(({ value }) => value.name === name);
    const absent = missing.find((each) => each.name === name);
    if (absent) {
      return (
        <li key={name} className="share-result" data-missing>
          <EyeOff />
          <strong>{absent.title}</strong>
          <span className="hint">
            {absent.reason === "withheld" ? "Withheld by its owner" : "Its data had expired"}
          </span>
        </li>
      );
    }
    if (!shared) return [];
    const { value } = shared;
    const facts = new Set([sizeOf(value), ...value.origin.sources.map(nameSource)]);
    facts.delete(titleOf(value));
    return (
      <li key={name}>
        <button
          type="button"
          className="share-result"
          aria-current={opened === shared}
          onClick={() => onOpen(shared)}
        >
          <ValueIcon value={value} />
          <strong>{titleOf(value)}</strong>
          <span className="hint truncate">{[...facts].join(" · ")}</span>
        </button>
      </li>
    );
  });
  return (
    cards.length > 0 && (
      <ul className="share-results" aria-label="Results">
        {cards}
      </ul>
    )
  );
}
