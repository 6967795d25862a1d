import { assumptionsOf, type Look, lookOf, verdictOf } from "../../src/transcript/marks.ts";
import type { CitedRows, Claim } from "../../src/wire/claims.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/status.tsx";
import { Titled } from "../values/titled.tsx";
import "../values/arguments.css";
import "./claim-panel.css";

const TONES: Record<Look, "success" | "danger" | "warning"> = {
  traced: "success",
  wrong: "danger",
  unchecked: "warning",
};

/** `advice` is for the reader of a figure that was not checked. */
export function Verdict({ claim, advice }: { claim: Claim; advice: string }) {
  const { sql, how, value, doubts = [] } = claim.source ?? {};
  const look = lookOf(claim);
  return (
    <>
      <Notice tone={TONES[look]}>
        <Titled>{verdictOf(claim)}</Titled>{" "}
        {value === undefined && claim.reason === "failed" ? how : assumptionsOf(claim)}
        {look === "unchecked" && ` ${advice}`}
      </Notice>
      {doubts.length > 0 && (
        <Notice tone="warning">
          <Titled>{doubts.join(" ")}</Titled>
        </Notice>
      )}
      {sql && (
        <pre className="sql">
          {sql}
          {value !== undefined && <span className="hint"> → {String(value)}</span>}
        </pre>
      )}
    </>
  );
}

interface PartChoiceProps extends CitedRows {
  chosen: number;
  onChoose(part: number): void;
}

/** A button for each table that a figure reads, if there are several. */
export function PartChoice({ parts, chosen, onChoose }: PartChoiceProps) {
  if (parts.length < 2) return null;
  return (
    <div className="row claim-parts">
      {parts.map(({ title }, index) => (
        <Button key={title} small aria-pressed={index === chosen} onClick={() => onChoose(index)}>
          <Titled>{title}</Titled>
        </Button>
      ))}
    </div>
  );
}
