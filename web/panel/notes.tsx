import type { Value } from "../../src/wire/values.ts";
import { OutdatedNotice } from "../files/corrections.tsx";
import { FileNotes } from "../files/file-notes.tsx";
import { Titled } from "../values/titled.tsx";

/** What was guessed, repaired or left out in making a value, and for a file the way to correct it. */
export function ValueNotes({ value }: { value: Value }) {
  if (value.file || (value.origin.type === "upload" && value.table))
    return <FileNotes value={value} />;
  return (
    <>
      <OutdatedNotice value={value} />
      {value.notes.length > 0 && (
        <p className="hint">
          <Titled>{value.notes.join(" ")}</Titled>
        </p>
      )}
    </>
  );
}
