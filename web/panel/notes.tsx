import { useState } from "react";
import type { Value } from "../../src/wire/values.ts";
import { CorrectionDialog } from "../files/correction-dialog.tsx";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/status.tsx";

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
