import { useMutation, useQuery } from "@tanstack/react-query";
import { type FormEvent, useEffect, useRef } from "react";
import type { NeededSecret } from "../../src/wire/replays.ts";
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

/** Parts of addresses that the server did not keep. */
function Secrets({ needed }: { needed: NeededSecret[] }) {
  return needed.map(({ name, host, parameter }, index) => {
    const earlier = needed
      .slice(0, index)
      .filter((other) => other.host === host && other.parameter === parameter).length;
    return (
      <Field
        key={name}
        label={`“${parameter}” in ${earlier ? `address ${earlier + 1}` : "the address"} at ${host}`}
        hint={
          index === needed.length - 1 &&
          "What may be a secret is never stored. Paste it as it was in the address."
        }
      >
        {(control) => (
          <input {...control} name={name} type="password" autoComplete="off" required />
        )}
      </Field>
    );
  });
}

export default function ReplayDialog({ onClose }: { onClose: () => void }) {
  const id = useThread((state) => state.id);
  const values = useThread((state) => state.values);
  const control = useRef<AbortController>(undefined);
  useEffect(() => () => control.current?.abort(), []);
  const needed = useQuery({
    queryKey: ["secrets", id, values.length],
    queryFn: () => api("GET /threads/:id/secrets", { id }),
  });
  const replay = useMutation({
    gcTime: 0,
    mutationFn(json: Record<"swap" | "secrets", Record<string, string>>) {
      control.current = new AbortController();
      const { signal } = control.current;
      return api("POST /threads/:id/replays", { id, json, signal });
    },
  });

  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const filled = (fields: { name: string }[] = []) =>
      Object.fromEntries(
        fields.flatMap(({ name }) => (form.get(name) ? [[name, String(form.get(name))]] : [])),
      );
    replay.mutate({ swap: filled(values), secrets: filled(needed.data?.secrets) });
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
        <Secrets needed={needed.data?.secrets ?? []} />
        <div className="dialog-actions">
          {replay.data?.threadId && <Button onClick={openResults}>Open the new results</Button>}
          <Button variant="primary" type="submit" disabled={needed.isPending || replay.isPending}>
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
