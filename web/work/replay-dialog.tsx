import { useMutation } from "@tanstack/react-query";
import { type FormEvent, useEffect, useRef } from "react";
import type { Value } from "../../src/wire/values.ts";
import { api } from "../client/api.ts";
import { goToThread, useThread } from "../threads/current.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { titleOf } from "../ui/format.ts";
import { Loading, Notice } from "../ui/status.tsx";
import { Report } from "./report.tsx";

const nameFile = (file: Value) => `${titleOf(file)} (${file.name})`;

/** For each file that a step read, a choice of the thread's other files to read in its place. */
function Swaps({ values }: { values: Value[] }) {
  const files = values.filter(({ origin }) => origin.type === "upload");
  const read = new Set(values.flatMap(({ origin }) => origin.inputs));
  const used = files.filter(({ name }) => read.has(name));
  if (used.length === 0) return null;
  if (files.length === 1) {
    return (
      <p className="hint">
        To use a newer version of your file, add it to this conversation first.
      </p>
    );
  }
  return used.map((file) => (
    <Field key={file.name} label={`In place of ${nameFile(file)}`}>
      {(control) => (
        <select {...control} name={file.name}>
          <option value="">The same file</option>
          {files
            .filter((other) => other !== file)
            .map((other) => (
              <option key={other.name} value={other.name}>
                {nameFile(other)}
              </option>
            ))}
        </select>
      )}
    </Field>
  ));
}

export default function ReplayDialog({ onClose }: { onClose: () => void }) {
  const id = useThread((state) => state.id);
  const values = useThread((state) => state.values);
  const control = useRef<AbortController>(undefined);
  useEffect(() => () => control.current?.abort(), []);
  const replay = useMutation({
    mutationFn(swap: Record<string, string>) {
      control.current = new AbortController();
      const { signal } = control.current;
      return api("POST /threads/:id/replays", { id, json: { swap }, signal });
    },
  });

  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    const chosen = [...new FormData(event.currentTarget)].filter(([, other]) => other);
    replay.mutate(Object.fromEntries(chosen.map(([name, other]) => [name, String(other)])));
  }

  function openResults(): void {
    onClose();
    void goToThread(replay.data?.threadId);
  }

  return (
    <Dialog title="Run again" variant="wide" onClose={onClose}>
      <form className="stack" onSubmit={submit}>
        <p>
          Repeats every step on today's data, with no model, and says which rows and figures have
          changed. This conversation stays as it is.
        </p>
        <Swaps values={values} />
        <div className="dialog-actions">
          {replay.data?.threadId && <Button onClick={openResults}>Open the new results</Button>}
          <Button variant="primary" type="submit" disabled={replay.isPending}>
            Run the steps
          </Button>
        </div>
      </form>
      {replay.isPending && <Loading>Running the steps. Close this to stop.</Loading>}
      {replay.error && <Notice tone="danger">{replay.error.message}</Notice>}
      {replay.data && <Report report={replay.data} />}
    </Dialog>
  );
}
