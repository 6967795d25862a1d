import { useMutation } from "@tanstack/react-query";
import { type FormEvent, useId, useState } from "react";
import type { LibraryItem, ValueAddress } from "../../src/wire/library.ts";
import type { Column } from "../../src/wire/values.ts";
import { api } from "../client/api.ts";
import { notify } from "../store/toasts.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { Notice } from "../ui/status.tsx";
import { libraryChanged, sizeOfKept, useLibrary } from "./queries.ts";

const MAX_NAME_LENGTH = 32;

export interface Keeping extends ValueAddress {
  title: string;
  columns?: Column[];
  doubts: string[];
}

interface KeepProps {
  keeping: Keeping;
  /** The name to offer. Default: one made of the title. */
  name?: string;
  onClose: () => void;
}

/** "Stores (May).csv" gives `stores_may`. */
function nameFrom(text: string): string {
  const words = text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return words.join("_").slice(0, MAX_NAME_LENGTH).replace(/_$/, "");
}

function lostColumns({ columns = [] }: LibraryItem, keeping: Keeping): string[] {
  const now = new Set(keeping.columns?.map(({ name }) => name.toLowerCase()));
  return columns.map(({ name }) => name).filter((name) => !now.has(name.toLowerCase()));
}

export default function KeepDialog({ keeping, name: offered, onClose }: KeepProps) {
  const { threadId, value, title, doubts } = keeping;
  const { data: items = [] } = useLibrary();
  const [typed, setTyped] = useState(offered ?? nameFrom(title.replace(/\.[a-z]\w{1,7}$/i, "")));
  const listId = useId();
  const name = nameFrom(typed);
  const known = items.find((item) => item.name === name);
  const lost = known ? lostColumns(known, keeping) : [];
  const keep = useMutation({
    mutationFn: () => api("PUT /library/:name", { name, json: { threadId, value } }),
    onSuccess({ version }) {
      void libraryChanged();
      notify(version > 1 ? `Kept as version ${version} of ${name}` : `Kept as ${name}`);
      onClose();
    },
  });
  function submit(event: FormEvent): void {
    event.preventDefault();
    keep.mutate();
  }
  const hint = known
    ? `This becomes version ${known.version + 1} of ${name}, which now has ${sizeOfKept(known)}. Earlier answers keep the version that they read.`
    : `Ask about ${name || "it"} in any of your conversations.`;
  return (
    <Dialog title="Keep in the library" onClose={onClose}>
      <form className="stack" onSubmit={submit}>
        <Field label={`A name for “${title}”`} hint={hint}>
          {(control) => (
            <input
              {...control}
              list={listId}
              value={typed}
              autoComplete="off"
              autoCapitalize="none"
              spellCheck={false}
              onChange={({ target }) => setTyped(target.value)}
            />
          )}
        </Field>
        <datalist id={listId}>
          {items.map((item) => (
            <option key={item.name} value={item.name} />
          ))}
        </datalist>
        {lost.length > 0 && (
          <Notice tone="warning">
            It lacks columns that {name} has now: {lost.slice(0, 12).join(", ")}. Run again will ask
            what has become of them.
          </Notice>
        )}
        {doubts.length > 0 && (
          <Notice tone="warning">Its doubts go with it. {doubts.join(" ")}</Notice>
        )}
        {keep.error && <Notice tone="danger">{keep.error.message}</Notice>}
        <div className="dialog-actions">
          <Button variant="primary" type="submit" disabled={!name || keep.isPending}>
            {known ? "Add the version" : "Keep"}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
