import { useState } from "react";
import type { Value } from "../../src/wire/values.ts";
import { OutdatedNotice } from "../files/corrections.tsx";
import { FileNotes } from "../files/file-notes.tsx";
import { Titled } from "../values/titled.tsx";

/** Two lines of them, so that they leave the rows room, and the rest at a press. */
function Remarks({ text }: { text: string }) {
  const [open, setOpen] = useState(false);
  return (
    <button
      type="button"
      className="hint panel-remarks"
      aria-expanded={open}
      onClick={() => setOpen(!open)}
    >
      <span>
        <Titled>{text}</Titled>
      </span>
    </button>
  );
}

/** What was guessed, repaired or left out in making a value, and for a file the way to correct it. */
export function ValueNotes({ value }: { value: Value }) {
  if (value.file || (value.origin.type === "upload" && value.table))
    return <FileNotes value={value} />;
  return (
    <>
      <OutdatedNotice value={value} />
      {value.notes.length > 0 && <Remarks text={value.notes.join(" ")} />}
    </>
  );
}
