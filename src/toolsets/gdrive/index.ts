import { z } from "zod";
import { Problem } from "../../base/problem.ts";
import type { ToolServices } from "../../tools/services.ts";
import { defineTool, type Toolset } from "../../tools/tool.ts";
import type { DriveFiles } from "./files.ts";

const NEEDED = ["GOOGLE_SERVICE_ACCOUNT_INFO", "GOOGLE_DRIVE_URL", "GOOGLE_TOKEN_URL"] as const;

const text = z.string().trim().min(1).max(500);
const id = text.describe("Its id or link");
const folder_id = text.optional().describe("A folder's id or link");

export function gdriveToolset({ config }: Pick<ToolServices, "config">): Toolset {
  let opened: Promise<DriveFiles> | undefined;
  const drive = () => {
    opened ??= import("./files.ts").then(({ DriveFiles }) => new DriveFiles(config));
    return opened;
  };
  const common = {
    offered: "on_demand" as const,
    openWorld: true,
    unavailable() {
      const unset = NEEDED.filter((name) => !config[name]).join(" and ");
      return unset && new Problem("not_configured", `To read Google Drive, set ${unset}.`);
    },
  };
  const listing = { ...common, stores: { files: "table" as const } };
  const reading = {
    ...common,
    timeoutSeconds: 900,
    stores: { document: "json" as const, table: "table" as const },
  };

  return {
    name: "gdrive",
    description: "Finds and reads files on Google Drive. Sheets and data files load as tables.",
    tools: [
      defineTool({
        ...listing,
        name: "list_files_in_folder",
        description: "List the files in a Google Drive folder, by default the shared one.",
        input: z.object({ folder_id }),
        run: async (input, context) => (await drive()).list(input.folder_id, context),
      }),
      defineTool({
        ...reading,
        name: "read_google_doc",
        description: "Read a Google Drive file by id. A Sheet, CSV or GeoJSON loads as a table.",
        input: z.object({ doc_id: id }),
        run: async (input, context) => (await drive()).read(input.doc_id, context),
      }),
      defineTool({
        ...reading,
        name: "read_google_doc_by_name",
        description: "Read a Google Drive file by name. A Sheet, CSV or GeoJSON loads as a table.",
        input: z.object({ doc_name: text, folder_id }),
        run: async (input, context) =>
          (await drive()).readByName(input.doc_name, input.folder_id, context),
      }),
      defineTool({
        ...listing,
        name: "search_files",
        description: "Search Google Drive for words in files' names and text.",
        input: z.object({ query: text, folder_id }),
        run: async (input, context) =>
          (await drive()).search(input.query, input.folder_id, context),
      }),
      defineTool({
        ...common,
        name: "get_file_metadata",
        description: "A Google Drive file's type, size, dates and owners.",
        input: z.object({ file_id: id }),
        stores: { file: "json" },
        run: async (input, context) => (await drive()).metadata(input.file_id, context),
      }),
      defineTool({
        ...common,
        name: "get_file_sharing_permissions",
        description: "Who a Google Drive file is shared with.",
        input: z.object({ file_id: id }),
        stores: { sharing: "json" },
        run: async (input, context) => (await drive()).sharing(input.file_id, context),
      }),
      defineTool({
        ...reading,
        name: "find_by_name",
        description: "Find Google Drive files by name, and read the file if only one matches.",
        input: z.object({ name: text, folder_id }),
        stores: {
          match: "json",
          table: "table",
          matching_files: "table",
          available_files: "table",
        },
        run: async (input, context) =>
          (await drive()).findByName(input.name, input.folder_id, context),
      }),
    ],
  };
}
