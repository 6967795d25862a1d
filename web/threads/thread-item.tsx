import { useMutation } from "@tanstack/react-query";
import { Pencil, Trash2 } from "lucide-react";
import { type FormEvent, type MouseEvent, useState } from "react";
import { count } from "../../src/base/text.ts";
import type { ThreadSummary } from "../../src/wire/threads.ts";
import { request } from "../client/api.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { Notice } from "../ui/status.tsx";
import { currentThread, goToThread, threadUrl, useThread } from "./current.ts";

const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

interface ChangeProps {
  thread: ThreadSummary;
  isOpen: boolean;
  onDone: () => void;
  onClose: () => void;
}

function RenameDialog({ thread, isOpen, onDone, onClose }: ChangeProps) {
  const [typed, setTyped] = useState(thread.title);
  const title = typed.trim();
  const rename = useMutation({
    mutationFn: () => request("PATCH /threads/:id", { id: thread.threadId, json: { title } }),
    onSuccess() {
      if (isOpen) currentThread().set({ title });
      onDone();
    },
  });
  function submit(event: FormEvent): void {
    event.preventDefault();
    rename.mutate();
  }
  return (
    <Dialog title="Rename" onClose={onClose}>
      <form className="stack" onSubmit={submit}>
        <Field label="Title">
          {(control) => (
            <input {...control} value={typed} onChange={({ target }) => setTyped(target.value)} />
          )}
        </Field>
        {rename.error && <Notice tone="danger">{rename.error.message}</Notice>}
        <div className="dialog-actions">
          <Button variant="primary" type="submit" disabled={!title}>
            Save
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

function DeleteDialog({ thread, isOpen, onDone, onClose }: ChangeProps) {
  const remove = useMutation({
    mutationFn: () => request("DELETE /threads/:id", { id: thread.threadId }),
    onSuccess() {
      if (isOpen) void goToThread();
      onDone();
    },
  });
  return (
    <Dialog title="Delete this conversation?" onClose={onClose}>
      <p>“{thread.title}” goes for good, with its results and the files added to it.</p>
      {remove.error && <Notice tone="danger">{remove.error.message}</Notice>}
      <div className="dialog-actions">
        <Button onClick={onClose}>Keep it</Button>
        <Button variant="danger" disabled={remove.isPending} onClick={() => remove.mutate()}>
          Delete
        </Button>
      </div>
    </Dialog>
  );
}

interface ThreadItemProps {
  thread: ThreadSummary;
  onOpened: () => void;
  onChanged: () => void;
}

export function ThreadItem({ thread, onOpened, onChanged }: ThreadItemProps) {
  const isOpen = useThread(({ id }) => id === thread.threadId);
  const [change, setChange] = useState<"rename" | "delete">();
  const title = thread.title || "Untitled";

  function open(event: MouseEvent): void {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    if (!isOpen) void goToThread(thread.threadId);
    onOpened();
  }

  const onClose = () => setChange(undefined);
  function onDone(): void {
    onClose();
    onChanged();
  }

  return (
    <li className="thread">
      <a href={threadUrl(thread.threadId)} aria-current={isOpen && "page"} onClick={open}>
        <span className="truncate">{title}</span>
        <span className="hint">
          {count(thread.turns, "turn")} · {dates.format(new Date(thread.updatedAt))}
        </span>
      </a>
      <IconButton
        small
        icon={Pencil}
        label={`Rename ${title}`}
        onClick={() => setChange("rename")}
      />
      <IconButton
        small
        icon={Trash2}
        label={`Delete ${title}`}
        onClick={() => setChange("delete")}
      />
      {change === "rename" && <RenameDialog {...{ thread, isOpen, onDone, onClose }} />}
      {change === "delete" && <DeleteDialog {...{ thread, isOpen, onDone, onClose }} />}
    </li>
  );
}
