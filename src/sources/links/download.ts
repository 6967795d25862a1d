import { open } from "node:fs/promises";
import { unescape as unescapePath } from "node:querystring";
import { z } from "zod";
import { parseJson } from "../../base/json.ts";
import { type LocalFile, tidyFileName } from "../../formats/reading/read.ts";
import { downloadTo } from "../../outbound/download.ts";
import { incomplete } from "./problems.ts";
import type { LinkJob } from "./service.ts";
import { refusal } from "./web.ts";

const END_BYTES = 32_768;
const SAYS_MORE = /"(exceededTransferLimit|records_truncated)"\s*:\s*true/;

const failure = z.union([
  z.object({ error: z.object({ message: z.string() }) }).transform(({ error }) => error.message),
  z.object({ error: z.literal(true), message: z.string() }).transform(({ message }) => message),
]);

/** `url` is where the redirects ended, and `ends` the text at the file's two ends. */
export async function download(
  address: URL,
  job: LinkJob,
): Promise<{ saved: LocalFile; url: URL; ends: string }> {
  const path = await job.scratch("download");
  const { url, fileName } = await downloadTo(path, address, job.config, job.signal, job.progress);
  const name = fileName ? tidyFileName(fileName) : nameOf(address);
  return { saved: { path, name }, url, ends: await endsOf(path) };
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

/** Throws if what was taken for a file is an error, or says that it is one page. */
export function refuseIfNotWhole(ends: string, url: URL): void {
  if (!/^\s*\{/.test(ends)) return;
  const words = failure.safeParse(parseJson(ends)).data;
  if (words) throw refusal({ url, status: 200 }, words);
  const stated = (name: string) => Number(new RegExp(`"${name}"\\s*:\\s*(\\d+)`).exec(ends)?.[1]);
  if (SAYS_MORE.test(ends) || stated("numberReturned") < stated("numberMatched"))
    throw incomplete(
      `${url.host} says that this is only a part of its rows. Use the link to the layer or the data set itself.`,
    );
}
