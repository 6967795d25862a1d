import { open } from "node:fs/promises";
import { unescape as unescapePath } from "node:querystring";
import { type LocalFile, tidyFileName } from "../../formats/reading/read.ts";
import { type Downloaded, downloadTo } from "../../outbound/download.ts";
import type { LinkJob } from "./service.ts";

const END_BYTES = 32_768;

export interface Download extends Omit<Downloaded, "fileName"> {
  saved: LocalFile;
  /** The text at the file's two ends. */
  ends: string;
}

export async function download(address: URL, job: LinkJob): Promise<Download> {
  const path = await job.scratch("download");
  const { fileName, ...reply } = await downloadTo(
    path,
    address,
    job.config,
    job.signal,
    job.progress,
  );
  const name = fileName ? tidyFileName(fileName) : nameOf(address);
  return { ...reply, saved: { path, name }, ends: await endsOf(path) };
}

export function nameOf({ pathname }: URL): string {
  return tidyFileName(unescapePath(pathname.replace(/\/$/, "")));
}

export function fileNameFor(title: string, ending = ""): string {
  return tidyFileName(title.replace(/[/\\]/g, "-") + ending);
}

/** A service says what it is, and that there is more, before its rows or after them. */
async function endsOf(path: string): Promise<string> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const read = async (position: number, length: number) =>
      String((await file.read({ buffer: Buffer.alloc(length), position })).buffer);
    if (size <= 2 * END_BYTES) return await read(0, size);
    return `${await read(0, END_BYTES)}\n${await read(size - END_BYTES, END_BYTES)}`;
  } finally {
    await file.close();
  }
}
