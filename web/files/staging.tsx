import { useMutation } from "@tanstack/react-query";
import { type ChangeEvent, useEffect, useRef, useState } from "react";
import { newId } from "../../src/base/ids.ts";
import type { Imported } from "../../src/wire/files.ts";
import type { ValueAddress } from "../../src/wire/library.ts";
import { apiUrl, request } from "../client/api.ts";
import { Notice, Progress } from "../ui/status.tsx";
import { postFiles } from "./uploads.ts";

/** A sheet or layer of a file that is in no conversation. */
export type Staged = ValueAddress & Pick<Imported, "columns" | "doubts"> & { title: string };

/**
 * Takes a file for a dialog. It waits in a hidden thread, which goes when the dialog does.
 * Render `status`: it holds the picker, the progress and any failure.
 */
export function useStaging() {
  const [threadId] = useState(newId);
  const [sent, setSent] = useState(0);
  const picker = useRef<HTMLInputElement>(null);
  const onStaged = useRef<(parts: Staged[]) => void>(undefined);
  const control = useRef<AbortController>(undefined);
  useEffect(
    () => () => {
      if (!control.current) return;
      control.current.abort();
      // Should this fail, the thread expires by itself.
      request("DELETE /threads/:id", { id: threadId }).catch(() => {});
    },
    [threadId],
  );

  const upload = useMutation({
    async mutationFn(files: File[]): Promise<Staged[]> {
      control.current = new AbortController();
      setSent(0);
      const url = apiUrl("POST /threads/:id/files", { id: threadId, query: { hidden: "true" } });
      const reply = await postFiles(url, {}, files, control.current.signal, setSent);
      // A part of a shapefile, which waits for the others.
      if (reply.kind === "json") throw new Error(reply.notes.join(" "));
      const file = (files.find(({ name }) => /\.shp$/i.test(name)) ?? files[0])?.name ?? "";
      return [reply, ...reply.others].map(({ name: value, part, columns, doubts }) => {
        return { threadId, value, title: part ? `${file}: ${part}` : file, columns, doubts };
      });
    },
    onSuccess: (parts) => onStaged.current?.(parts),
  });

  function onChange({ target }: ChangeEvent<HTMLInputElement>): void {
    if (target.files?.length) upload.mutate([...target.files]);
    target.value = "";
  }

  function choose(then: (parts: Staged[]) => void): void {
    onStaged.current = then;
    picker.current?.click();
  }

  const status = (
    <>
      <input ref={picker} type="file" multiple hidden onChange={onChange} />
      {upload.isPending && (
        <Progress label="Reading the file" share={sent < 1 ? sent : undefined} />
      )}
      {upload.error && <Notice tone="danger">The file was not read. {upload.error.message}</Notice>}
    </>
  );
  return { choose, isBusy: upload.isPending, status };
}
