import { writeFile } from "node:fs/promises";
import { z } from "zod";
import { Problem } from "../../base/problem.ts";
import { count, cut } from "../../base/text.ts";
import type { Config } from "../../config/index.ts";
import { Draft } from "../../state/drafts.ts";
import { readFile, tidyFileName } from "../../state/import/read.ts";
import type { ToolContext, ToolOutput } from "../tool.ts";
import { Drive, quoted } from "./drive.ts";

const MOST_FILES = 10_000;
const MOST_TEXT_BYTES = 10e6;
const LISTED = "id,name,mimeType,size,modifiedTime";
const GOOGLE = "application/vnd.google-apps.";
const XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
const DATA_ENDING = /\.(csv|tsv|(geo|nd)?json|kml|gpx)$/i;

const listedSchema = z.object({
  id: z.string(),
  name: z.string(),
  mimeType: z.string(),
  size: z.string().optional(),
  modifiedTime: z.string().optional(),
});

const fileSchema = listedSchema.extend({
  createdTime: z.string().optional(),
  // Files on a shared drive have none.
  owners: z.array(z.object({ displayName: z.string().optional() })).default([]),
  permissionIds: z.array(z.string()).optional(),
  shortcutDetails: z.object({ targetId: z.string() }).optional(),
});

const permissionSchema = z.looseObject({ type: z.string(), emailAddress: z.string().optional() });

type Listed = z.output<typeof listedSchema>;

/** What the seven tools do. */
export class DriveFiles {
  readonly #config: Config;
  readonly #drive: Drive;

  constructor(config: Config) {
    this.#config = config;
    this.#drive = new Drive(config);
  }

  async list(folder: string | undefined, { signal }: ToolContext): Promise<ToolOutput> {
    return listing(await this.#find([this.#inFolder(folder)], signal));
  }

  /** With no folder named, it looks in all that is shared, since a folder means only its top level. */
  async search(text: string, folder: string | undefined, { signal }: ToolContext) {
    const matching = `(name contains ${quoted(text)} or fullText contains ${quoted(text)})`;
    return listing(await this.#find([matching, folder && this.#inFolder(folder)], signal));
  }

  async read(id: string, context: ToolContext): Promise<ToolOutput> {
    const { message, content, file, tables } = await this.#open(id, context);
    const document = { doc_id: file.id, doc_name: file.name, mime_type: file.mimeType, content };
    return { message, ...(tables ?? { document: quietly(document, file.name) }) };
  }

  async readByName(name: string, folder: string | undefined, context: ToolContext) {
    const [file, ...others] = await this.#named(name, folder, context.signal);
    if (!file) throw new Problem("not_found", `No file is named ${name}. Try search_files.`);
    if (others.length === 0) return this.read(file.id, context);
    const choices = [file, ...others].slice(0, 10).map(({ name, id }) => `${name} (${id})`);
    throw new Problem("ambiguous", `Read one of these by its id: ${choices.join(", ")}.`);
  }

  async findByName(
    name: string,
    folder: string | undefined,
    context: ToolContext,
  ): Promise<ToolOutput> {
    const matches = await this.#named(name, folder, context.signal);
    const [file] = matches;
    if (!file) {
      const { files } = await this.#find([this.#inFolder(folder)], context.signal);
      return {
        message: `No file is named ${name}. The folder has ${count(files.length, "file")}.`,
        available_files: files,
        match: quietly({ status: "no_match_found", total_available: files.length }),
      };
    }
    if (matches.length > 1) {
      return {
        message: `${count(matches.length, "file")} match.`,
        matching_files: matches,
        match: quietly({ status: "multiple_matches_found", total_matches: matches.length }),
      };
    }
    const { message, content, tables } = await this.#open(file.id, context).catch((error) => {
      if (!(error instanceof Problem) || error.kind !== "unreadable_file") throw error;
      return {
        message: `Its id is ${file.id}. ${error.message}`,
        content: undefined,
        tables: undefined,
      };
    });
    const preview = content && cut(content, 500);
    const match = { status: "single_match_found", file, content, content_preview: preview };
    return { message, ...tables, match: quietly(match, file.name) };
  }

  async metadata(id: string, { signal }: ToolContext): Promise<ToolOutput> {
    const { owners, permissionIds, ...rest } = await this.#file(id, signal);
    const metadata = { ...rest, owners: namesOf(owners), permissions: permissionIds?.length };
    return {
      message: JSON.stringify(metadata),
      file: quietly({ file_id: id, metadata }, rest.name),
    };
  }

  async sharing(id: string, { signal }: ToolContext): Promise<ToolOutput> {
    const file = await this.#file(id, signal);
    const fields =
      "nextPageToken,permissions(id,type,role,emailAddress,displayName,domain,expirationTime)";
    const { items } = await this.#drive
      .list(
        `${pathOf(id)}/permissions`,
        "permissions",
        { fields, pageSize: "100" },
        MOST_FILES,
        signal,
      )
      .catch((error) => {
        if (!(error instanceof Problem) || error.kind !== "forbidden") throw error;
        const detail = `Only an editor may see who ${file.name} is shared with. Make the service account one.`;
        throw new Problem("forbidden", detail);
      });
    const all = z.array(permissionSchema).parse(items);
    const ofType = (wanted: string) =>
      all
        .filter(({ type }) => type === wanted)
        .map(({ emailAddress: email, ...rest }) => ({ ...rest, email }));
    const sharing = {
      file_id: id,
      file_name: file.name,
      mime_type: file.mimeType,
      owners: namesOf(file.owners),
      total_permissions: all.length,
      shared_with: {
        users: ofType("user"),
        groups: ofType("group"),
        domains: ofType("domain"),
        anyone: ofType("anyone"),
      },
    };
    return { message: JSON.stringify(sharing), sharing: quietly(sharing, file.name) };
  }

  #inFolder(folder = this.#config.GOOGLE_DRIVE_FOLDER_ID): string | undefined {
    return folder && `${quoted(idOf(folder))} in parents`;
  }

  async #find(conditions: (string | undefined)[], signal: AbortSignal) {
    const query = {
      q: [...conditions, "trashed=false"].filter(Boolean).join(" and "),
      fields: `nextPageToken,files(${LISTED})`,
      pageSize: "1000",
      corpora: "allDrives",
      includeItemsFromAllDrives: "true",
    };
    const { items, isPartial } = await this.#drive.list(
      "/files",
      "files",
      query,
      MOST_FILES,
      signal,
    );
    return { files: z.array(listedSchema).parse(items), isPartial };
  }

  /** Those with that very name, with or without its ending; else those whose name has it. */
  async #named(name: string, folder: string | undefined, signal: AbortSignal): Promise<Listed[]> {
    const conditions = [`name contains ${quoted(name)}`, folder && this.#inFolder(folder)];
    const { files } = await this.#find(conditions, signal);
    const exact = files.filter((file) =>
      [file.name, file.name.replace(/\.\w+$/, "")].some(
        (known) => known.toLowerCase() === name.toLowerCase(),
      ),
    );
    return exact.length > 0 ? exact : files;
  }

  async #file(id: string, signal: AbortSignal) {
    const fields = `${LISTED},createdTime,owners(displayName),permissionIds,shortcutDetails(targetId)`;
    return fileSchema.parse(await this.#drive.json(pathOf(id), { fields }, signal));
  }

  /** A document gives its `content`. Data is read as an upload is, and gives `tables` by field. */
  async #open(id: string, context: ToolContext) {
    const asked = await this.#file(id, context.signal);
    const target = asked.shortcutDetails?.targetId;
    const file = target ? await this.#file(target, context.signal) : asked;
    const { name, mimeType } = file;
    const isText =
      /\.(document|presentation)$/.test(mimeType) && mimeType.startsWith(GOOGLE)
        ? true
        : /^text\/(?!csv|tab)/.test(mimeType) && !DATA_ENDING.test(name);
    const bytes = await this.#download(file, isText, context.signal);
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
    const job = { ...context, config: this.#config, reading: {} };
    const parts = await readFile({ path, name: tidyFileName(name) }, job);
    const tables = Object.fromEntries(
      parts.map(({ draft }, index) => [index ? `table_${index + 1}` : "table", draft]),
    );
    const notes = parts.flatMap(({ draft }) => draft.options.notes ?? []);
    return { file, tables, message: [`Loaded ${name}.`, ...notes].join(" ") };
  }

  #download({ id, name, mimeType, size }: Listed, isText: boolean, signal: AbortSignal) {
    if (isText ? mimeType.startsWith(GOOGLE) : mimeType === `${GOOGLE}spreadsheet`) {
      // As CSV, a Sheet would lose all but its first tab.
      return this.#drive.bytes(
        `${pathOf(id)}/export`,
        { mimeType: isText ? "text/plain" : XLSX },
        signal,
      );
    }
    if (mimeType.startsWith(GOOGLE) || mimeType === "application/pdf") {
      const detail = `${name} is of type ${mimeType}. Docs, Slides, Sheets, text and data files can be read.`;
      throw new Problem("unreadable_file", detail);
    }
    const most = isText ? MOST_TEXT_BYTES : this.#config.MAX_UPLOAD_MB * 1e6;
    if (Number(size) > most)
      throw new Problem("too_large", `${name} is larger than ${most / 1e6} MB.`);
    return this.#drive.bytes(pathOf(id), { alt: "media", supportsAllDrives: "true" }, signal);
  }
}

/** People paste a file's link as often as its id. */
function idOf(given: string): string {
  const id = given.match(/(?:\/d\/|\/folders\/|[?&]id=)([\w-]+)/)?.[1] ?? given.trim();
  if (/^[\w-]+$/.test(id)) return id;
  throw new Problem("invalid_arguments", `${cut(given, 80)} is not a Drive id or link.`);
}

function pathOf(id: string): string {
  return `/files/${idOf(id)}`;
}

function namesOf(owners: { displayName?: string }[]): string[] {
  return owners.flatMap(({ displayName }) => displayName ?? []);
}

/** The message has already said it. */
function quietly(document: object, title?: string): Draft {
  return Draft.json(document, { title, previewRows: 0 });
}

function listing({ files, isPartial }: { files: Listed[]; isPartial: boolean }): ToolOutput {
  const preview = { previewRows: 30, previewColumns: ["id", "name", "mimeType"] };
  return {
    message: `${count(files.length, "file")}${isPartial ? ", and there are more" : ""}.`,
    files: files.length > 0 ? Draft.records(files, preview) : [],
  };
}
