import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import type { Reading } from "../../src/wire/reading.ts";
import type { Value } from "../../src/wire/values.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/status.tsx";
import { CorrectionDialog } from "./correction-dialog.tsx";
import { CorrectedNotice, ReplacedNotice } from "./corrections.tsx";
import { ReadingQuestion } from "./questions.tsx";
import { SetAside } from "./set-aside.tsx";
import { rereadFile } from "./uploads.ts";
import { sentencesOf } from "./wording.ts";
import "./files.css";

/** How a file was read: what is asked, guessed and set aside, each with the way to change it. */
export function FileNotes({ value }: { value: Value }) {
  const [correcting, setCorrecting] = useState(false);
  const reread = useMutation({ mutationFn: (given: Reading) => rereadFile(value.name, given) });
  if (value.replacedBy) return <ReplacedNotice by={value.replacedBy} />;

  const { file } = value;
  const questions = file?.questions ?? [];
  const { notes, doubts } = sentencesOf({
    notes: value.notes,
    doubts: value.origin.doubts,
    questions,
  });
  const choosing = { disabled: reread.isPending, onChoose: reread.mutate };
  const actions = (
    <>
      {file && <SetAside file={file} {...choosing} />}
      <Button small onClick={() => setCorrecting(true)}>
        Correct…
      </Button>
    </>
  );
  return (
    <div className="file-notes">
      {reread.error && <Notice tone="danger">{reread.error.message}</Notice>}
      {questions.map((question) => (
        <ReadingQuestion key={question.columns.join()} question={question} {...choosing} />
      ))}
      {value.replaces && <CorrectedNotice value={value} />}
      <Notice tone={doubts ? "warning" : "info"} action={actions}>
        {doubts && <strong>{doubts} </strong>}
        {notes || (!doubts && "Read as it is, with nothing guessed.")}
      </Notice>
      {correcting && <CorrectionDialog value={value} onClose={() => setCorrecting(false)} />}
    </div>
  );
}
