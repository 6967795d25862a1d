import { assumptionsOf, type Look, lookOf, verdictOf } from "../../src/transcript/marks.ts";
import type { Claim } from "../../src/wire/claims.ts";
import { Notice } from "../ui/status.tsx";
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
        {verdictOf(claim)}{" "}
        {value === undefined && claim.reason === "failed" ? how : assumptionsOf(claim)}
        {look === "unchecked" && ` ${advice}`}
      </Notice>
      {doubts.length > 0 && <Notice tone="warning">{doubts.join(" ")}</Notice>}
      {sql && (
        <pre className="sql">
          {sql}
          {value !== undefined && <span className="hint"> → {String(value)}</span>}
        </pre>
      )}
    </>
  );
}
