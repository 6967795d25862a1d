import { useState } from "react";
import { callsIn } from "../../src/transcript/calls.ts";
import type { Claim } from "../../src/wire/claims.ts";
import type { Value } from "../../src/wire/values.ts";
import { describeClaim } from "../chat/claims.tsx";
import { StepDetail } from "../chat/steps.tsx";
import { CorrectionDialog } from "../files/correction-dialog.tsx";
import { useThread } from "../threads/current.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/status.tsx";

export function ClaimNote({ claim }: { claim: Claim }) {
  const isTraced = claim.status !== "unsupported";
  return (
    <Notice tone={isTraced ? "success" : "warning"}>
      <strong>“{claim.text}”</strong> {describeClaim(claim)}.
      {!isTraced &&
        " The model may have recalled or miscalculated it. Ask for it to be looked up before you use it."}
    </Notice>
  );
}

/** What was guessed, repaired or left out in making a value, and for a file the way to correct it. */
export function ValueNotes({ value }: { value: Value }) {
  const [correcting, setCorrecting] = useState(false);
  const isFile = value.origin.type === "upload" && Boolean(value.table);
  const notes =
    isFile && value.notes.length === 0 ? ["Read as it is, with nothing guessed."] : value.notes;
  if (notes.length === 0) return null;
  if (!isFile) return <p className="hint">{notes.join(" ")}</p>;
  const correct = (
    <Button small onClick={() => setCorrecting(true)}>
      Correct…
    </Button>
  );
  return (
    <>
      <Notice action={correct}>{notes.join(" ")}</Notice>
      {correcting && <CorrectionDialog value={value} onClose={() => setCorrecting(false)} />}
    </>
  );
}

/** The step whose own words hold a figure that is in no table. */
export function QuotedStep({ toolCallId }: { toolCallId?: string }) {
  const turns = useThread((state) => state.turns);
  const step = turns
    .flatMap(({ messages }) => callsIn(messages))
    .find(({ id }) => id === toolCallId);
  if (!step) return null;
  return (
    <ol className="steps">
      <StepDetail step={step} running={false} />
    </ol>
  );
}
