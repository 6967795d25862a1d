import { CircleCheck, TriangleAlert } from "lucide-react";
import { createContext, type ReactNode, use, useState } from "react";
import { count } from "../../src/base/text.ts";
import { figuresOf, flagOf, lookOf, notesOf, verdictOf } from "../../src/transcript/marks.ts";
import type { Claim } from "../../src/wire/claims.ts";
import { Titled, useTitled } from "../values/titled.tsx";
import "./claims.css";

const FIRST_NOTES = 4;

/** The figure whose rows are open, and how to open another's. */
export const OpenClaim = createContext<{ opened?: Claim; open(claim: Claim): void }>({ open() {} });

/** A figure in an answer. Its flag is text, so that it is read out, and copied with the words. */
export function ClaimMark({
  claim,
  isLast,
  children,
}: {
  claim: Claim;
  isLast: boolean;
  children: ReactNode;
}) {
  const { opened, open } = use(OpenClaim);
  const titled = useTitled();
  const look = lookOf(claim);
  const flag = isLast && flagOf(claim);
  return (
    <>
      <button
        type="button"
        className="claim"
        data-look={look}
        data-doubted={Boolean(claim.source?.doubts?.length)}
        aria-current={opened === claim}
        title={titled(verdictOf(claim))}
        onClick={() => open(claim)}
      >
        {children}
      </button>
      {flag && <span className={look === "wrong" ? "claim-flag" : "visually-hidden"}> {flag}</span>}
    </>
  );
}

/** Under an answer: what each figure is, in words that code wrote, and the doubts that it rests on. */
export function ClaimNotes({ claims }: { claims: Claim[] }) {
  const { open } = use(OpenClaim);
  const [showsAll, setShowsAll] = useState(false);
  const { notes, doubts } = notesOf(claims);
  if (notes.length === 0) return null;
  const hidden = showsAll || notes.length <= FIRST_NOTES + 1 ? 0 : notes.length - FIRST_NOTES;
  return (
    <ul className="claim-notes" aria-label="Where the figures come from">
      {notes.slice(0, notes.length - hidden).map((note) => (
        <li key={note.text}>
          <button type="button" onClick={() => open(note.claims[0])}>
            <strong>{figuresOf(note)}</strong>: <Titled>{note.text}</Titled>
          </button>
        </li>
      ))}
      {hidden > 0 && (
        <li>
          <button type="button" className="claim-more" onClick={() => setShowsAll(true)}>
            Show {count(hidden, "more source")}
          </button>
        </li>
      )}
      {doubts.map(([doubt, numbers]) => (
        <li key={doubt} className="claim-doubt">
          <TriangleAlert />
          <span>
            <strong>
              {numbers
                .flatMap((number) => notes.slice(number - 1, number).map(figuresOf))
                .join(", ")}
            </strong>
            : <Titled>{doubt}</Titled>
          </span>
        </li>
      ))}
    </ul>
  );
}

/** One line under an answer: how much of it was traced. */
export function ClaimTally({ claims }: { claims: Claim[] }) {
  if (claims.length === 0) return null;
  const looks = claims.map(lookOf);
  const [traced = 0, wrong = 0, unchecked = 0] = ["traced", "wrong", "unchecked"].map(
    (look) => looks.filter((each) => each === look).length,
  );
  const parts = [
    traced > 0 && `${count(traced, "figure")} traced to data`,
    wrong > 0 && `${wrong} wrong`,
    unchecked > 0 && `${traced + wrong > 0 ? unchecked : count(unchecked, "figure")} not checked`,
  ];
  return (
    <p
      className="claim-tally"
      data-look={wrong > 0 ? "wrong" : unchecked > 0 ? "unchecked" : "traced"}
    >
      {traced === claims.length ? <CircleCheck /> : <TriangleAlert />}
      {parts.filter(Boolean).join(", ")}
    </p>
  );
}
