import { z } from "zod";
import { Problem } from "../../base/problem.ts";
import { count, cut } from "../../base/text.ts";
import type { Config } from "../../config/index.ts";
import { Draft } from "../../state/drafts.ts";
import type { ToolContext, ToolOutput } from "../../tools/tool.ts";
import { Drive, quoted } from "./drive.ts";
import { describeFile, idOf, LISTED, type Listed, listedSchema, pathOf } from "./file.ts";
import { type Opened, openFile } from "./open-file.ts";

const permissionSchema = z.looseObject({ type: z.string(), emailAddress: z.string().optional() });

/** What the seven tools do. */
export class DriveFiles {
  readonly #drive: Drive;

  constructor(config: Config) {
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
    const { message, content, file, tables } = await openFile(this.#drive, id, context);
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
    const opened: Opened = await openFile(this.#drive, file.id, context).catch((error) => {
      if (!(error instanceof Problem) || error.kind !== "unreadable_file") throw error;
      return { file, message: `Its id is ${file.id}. ${error.message}` };
    });
    const { message, content, tables } = opened;
    const preview = content && cut(content, 500);
    const match = { status: "single_match_found", file, content, content_preview: preview };
    return { message, ...tables, match: quietly(match, file.name) };
  }

  async metadata(id: string, { signal }: ToolContext): Promise<ToolOutput> {
    const { owners, permissionIds, ...rest } = await describeFile(this.#drive, id, signal);
    const metadata = { ...rest, owners: namesOf(owners), permissions: permissionIds?.length };
    return {
      message: JSON.stringify(metadata),
      file: quietly({ file_id: id, metadata }, rest.name),
    };
  }

  async sharing(id: string, { signal }: ToolContext): Promise<ToolOutput> {
    const file = await describeFile(this.#drive, id, signal);
    const fields =
      "nextPageToken,permissions(id,type,role,emailAddress,displayName,domain,expirationTime)";
    const { items } = await this.#drive
      .list(`${pathOf(id)}/permissions`, { fields, pageSize: "100" }, signal)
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

  #inFolder(folder = this.#drive.config.GOOGLE_DRIVE_FOLDER_ID): string | undefined {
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
    const { items, isPartial } = await this.#drive.list("/files", query, signal);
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
