import { createReadStream, createWriteStream } from "node:fs";
import { stat } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { Problem } from "../base/problem.ts";
import { count } from "../base/text.ts";
import { atMost } from "../outbound/download.ts";
import type { ImportJob } from "./reading/job.ts";

const MAX_ENTRIES = 10_000;
/** A spreadsheet's XML shrinks about tenfold, and a shapefile's padded table a hundredfold. */
const MAX_RATIO = 250;
const ALWAYS_ALLOWED_BYTES = 64e6;

async function limitOf(
  file: string,
  { config }: ImportJob,
): Promise<{ bytes: number; refusal: Problem }> {
  const { size } = await stat(file);
  const bytes = Math.min(
    config.MAX_UPLOAD_MB * 4e6,
    Math.max(size * MAX_RATIO, ALWAYS_ALLOWED_BYTES),
  );
  const detail = `The archive unpacks to more than ${Math.round(bytes / 1e6)} MB, the limit for one of its size. Unpack it, and upload the file that you need.`;
  return { bytes, refusal: new Problem("too_large", detail, { status: 413 }) };
}

export interface Unpacked {
  /** Local files, by their names in the archive. Those names never reach the disk. */
  members: Map<string, string>;
  skipped: string[];
}

/** Refuses before writing anything: the reader holds each entry to its declared size. */
export async function unzip(file: string, wanted: RegExp, job: ImportJob): Promise<Unpacked> {
  const { openPromise } = await import("yauzl");
  const limit = await limitOf(file, job);
  const zip = await openPromise(file, { autoClose: false });
  try {
    if (zip.entryCount > MAX_ENTRIES)
      throw new Error(`It holds more than ${count(MAX_ENTRIES, "file")}.`);
    const entries = [];
    for await (const entry of zip.eachEntry()) {
      if (!/\/$|(^|\/)(__MACOSX\/|\.[^/]*$)/.test(entry.fileName)) entries.push(entry);
    }
    const chosen = entries.filter(({ fileName }) => wanted.test(fileName));
    if (chosen.reduce((sum, entry) => sum + entry.uncompressedSize, 0) > limit.bytes)
      throw limit.refusal;
    const members = new Map<string, string>();
    for (const entry of chosen) {
      if (entry.isEncrypted())
        throw new Error("It has a password. Unpack it, and upload what it holds.");
      const member = await job.scratch("bin");
      await pipeline(await zip.openReadStreamPromise(entry), createWriteStream(member), {
        signal: job.signal,
      });
      members.set(entry.fileName, member);
    }
    return {
      members,
      skipped: entries.map(({ fileName }) => fileName).filter((name) => !members.has(name)),
    };
  } finally {
    zip.close();
  }
}

export async function gunzip(file: string, job: ImportJob): Promise<string> {
  const { bytes, refusal } = await limitOf(file, job);
  const unpacked = await job.scratch("bin");
  await pipeline(
    createReadStream(file),
    createGunzip(),
    atMost(bytes, refusal),
    createWriteStream(unpacked),
    { signal: job.signal },
  );
  return unpacked;
}
