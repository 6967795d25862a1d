import { create } from "zustand";
import { newId } from "../../src/base/ids.ts";
import { messageOf } from "../../src/base/problem.ts";
import { sameShapefile } from "../../src/base/shapefile.ts";
import type { UploadReply } from "../../src/wire/files.ts";
import type { Reading } from "../../src/wire/reading.ts";
import { api, apiUrl, problemOf, unreachable } from "../client/api.ts";
import { currentThread } from "../threads/current.ts";
import { formatBytes } from "../ui/format.ts";

export interface Upload {
  id: string;
  fileName: string;
  /** From 0 to 1. At 1 the server is reading it. */
  sent: number;
  failure?: string;
  /** Stops it if it is going on, and takes it off the list. */
  dismiss: () => void;
}

export const useUploads = create<{ uploads: Upload[] }>(() => ({ uploads: [] }));

export function isUploading({ uploads }: { uploads: Upload[] }): boolean {
  return uploads.some(({ failure }) => !failure);
}

/** Not `fetch`, which cannot tell how much has been sent. */
export function postFiles(
  url: string,
  headers: Record<string, string>,
  files: File[],
  signal: AbortSignal,
  onSent: (share: number) => void,
) {
  return new Promise<UploadReply>((resolve, reject) => {
    const body = new FormData();
    for (const file of files) body.append("file", file);
    const xhr = new XMLHttpRequest();
    xhr.upload.onprogress = ({ loaded, total }) => onSent(loaded / total);
    xhr.onerror = () => reject(unreachable());
    xhr.onabort = () => reject(signal.reason);
    xhr.onload = () =>
      xhr.status < 300
        ? resolve(JSON.parse(xhr.responseText))
        : reject(problemOf(xhr.status, xhr.responseText));
    signal.addEventListener("abort", () => xhr.abort());
    xhr.open("POST", url);
    for (const [name, value] of Object.entries(headers)) xhr.setRequestHeader(name, value);
    xhr.send(body);
  });
}

/** Previews what was read, and makes it what the next message is about. */
async function present(threadId: string, reply: UploadReply): Promise<void> {
  const parts = [reply, ...reply.others];
  // An upload goes on while the user looks at other threads.
  const thread = currentThread();
  if (thread.id !== threadId) return;
  await thread.refreshValues();
  void thread.presentMap.refresh();
  for (const { name, kind } of parts.slice(0, 5)) if (kind !== "json") thread.referTo(name);
  thread.inspect(reply.name);
}

/** Sends each file by itself, but the parts of a shapefile together. */
export function uploadFiles(chosen: Iterable<File>, maxMb: number): void {
  const groups: [File, ...File[]][] = [];
  for (const file of chosen) {
    const group = groups.find(([first]) => sameShapefile(first.name, file.name));
    if (group) group.push(file);
    else groups.push([file]);
  }
  for (const files of groups) void upload(files, maxMb);
}

async function upload(files: [File, ...File[]], maxMb: number): Promise<void> {
  const file = files.find(({ name }) => /\.shp$/i.test(name)) ?? files[0];
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  const { id: threadId, precondition } = currentThread();
  const id = newId();
  const control = new AbortController();
  const edit = (change: (uploads: Upload[]) => Upload[]) =>
    useUploads.setState(({ uploads }) => ({ uploads: change(uploads) }));
  const update = (changes: Partial<Upload>) =>
    edit((uploads) => uploads.map((one) => (one.id === id ? { ...one, ...changes } : one)));
  function dismiss(): void {
    control.abort();
    edit((uploads) => uploads.filter((one) => one.id !== id));
  }

  edit((uploads) => [...uploads, { id, fileName: file.name, sent: 0, dismiss }]);
  currentThread().showPane("chat");
  if (bytes > maxMb * 2 ** 20) {
    const failure = `It is ${formatBytes(bytes)}, and the limit is ${maxMb} MB. Split it, or save it as Parquet.`;
    return update({ failure });
  }
  try {
    const url = apiUrl("POST /threads/:id/files", { id: threadId });
    await present(
      threadId,
      await postFiles(url, precondition, files, control.signal, (sent) => update({ sent })),
    );
    dismiss();
  } catch (error) {
    update({ failure: messageOf(error) });
  }
}

/** Reads an upload again with the user's corrections, as a new value in its place. */
export async function rereadFile(name: string, corrections: Reading): Promise<void> {
  const thread = currentThread();
  const { id } = thread;
  const reply = await api("POST /threads/:id/files/:name/reread", { id, name, json: corrections });
  thread.stopReferringTo(name);
  await present(id, reply);
}

/** Goes back to the reading that a value corrected. */
export async function undoReread(name: string): Promise<void> {
  const thread = currentThread();
  const { id } = thread;
  const reply = await api("POST /threads/:id/files/:name/undo", { id, name });
  thread.stopReferringTo(name);
  await present(id, reply);
}
