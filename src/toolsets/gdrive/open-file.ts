import { writeFile } from "node:fs/promises";
import { Problem } from "../../base/problem.ts";
import { count } from "../../base/text.ts";
import { readFile, tidyFileName } from "../../formats/reading/read.ts";
import type { Draft } from "../../state/drafts.ts";
import type { ToolContext } from "../../tools/tool.ts";
import type { Drive } from "./drive.ts";
import { describeFile, type Listed, pathOf } from "./file.ts";

const MAX_TEXT_MB = 10;
const GOOGLE = "application/vnd.google-apps.";
const DATA_ENDING = /\.(csv|tsv|(geo|nd)?json|kml|gpx)$/i;

const EXPORTED_AS = new Map([
  [`${GOOGLE}document`, "text/plain"],
  [`${GOOGLE}presentation`, "text/plain"],
  // As CSV, it would lose all but its first tab.
  [`${GOOGLE}spreadsheet`, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"],
]);

export interface Opened {
  file: Listed;
  message: string;
  content?: string;
  /** By field. */
  tables?: Record<string, Draft>;
}

/** A document gives its `content`. Data is read as an upload is, and gives `tables`. */
export async function openFile(drive: Drive, id: string, context: ToolContext): Promise<Opened> {
  const { config } = drive;
  const asked = await describeFile(drive, id, context.signal);
  const target = asked.shortcutDetails?.targetId;
  const file = target ? await describeFile(drive, target, context.signal) : asked;
  const { name, mimeType } = file;
  const isText =
    /^text\/(?!csv|tab)/.test(EXPORTED_AS.get(mimeType) ?? mimeType) && !DATA_ENDING.test(name);
  const maxMb = isText ? MAX_TEXT_MB : config.MAX_UPLOAD_MB;
  const bytes = await download(drive, file, maxMb, context.signal);
  context.credit({ name, release: file.modifiedTime, credit: "Google Drive" });
  if (isText) {
    const content = new TextDecoder().decode(bytes);
    const size = count(content.length, "character");
    return {
      file,
      content,
      message: `${name}, ${size}; inspect_state searches it all.\n${content}`,
    };
  }
  const path = await context.scratch("download");
  await writeFile(path, bytes);
  const parts = await readFile(
    { path, name: tidyFileName(name) },
    { ...context, config, reading: {} },
  );
  const tables = Object.fromEntries(
    parts.map(({ draft }, index) => [index ? `table_${index + 1}` : "table", draft]),
  );
  const notes = parts.flatMap(({ draft }) => draft.options.notes ?? []);
  return { file, tables, message: [`Loaded ${name}.`, ...notes].join(" ") };
}

function download(
  drive: Drive,
  { id, name, mimeType, size }: Listed,
  maxMb: number,
  signal: AbortSignal,
): Promise<Buffer> {
  const exported = EXPORTED_AS.get(mimeType);
  if (exported) return drive.bytes(`${pathOf(id)}/export`, { mimeType: exported }, signal);
  if (mimeType.startsWith(GOOGLE) || mimeType === "application/pdf") {
    const detail = `${name} is of type ${mimeType}. Docs, Slides, Sheets, text and data files can be read.`;
    throw new Problem("unreadable_file", detail);
  }
  if (Number(size) > maxMb * 1e6)
    throw new Problem("too_large", `${name} is larger than ${maxMb} MB.`);
  return drive.bytes(pathOf(id), { alt: "media", supportsAllDrives: "true" }, signal);
}
