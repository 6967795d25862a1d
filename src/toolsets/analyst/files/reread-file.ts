import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { asking } from "../../../base/question.ts";
import { readFile } from "../../../formats/reading/read.ts";
import { someNames } from "../../../formats/reading/table.ts";
import { rereading } from "../../../formats/reread.ts";
import { TABULAR } from "../../../state/values.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, handle, type Tool } from "../../../tools/tool.ts";
import { readingSchema } from "../../../wire/reading.ts";
import type { Value } from "../../../wire/values.ts";

export function rereadFileTool({ config }: ToolServices): Tool {
  return defineTool({
    name: "reread_file",
    title: "Read the file again",
    method: "Read the file of {table} again, with corrections",
    bringsFiles: true,
    description:
      "Read a table's file again with corrections, as a new table in its place. With no correction, puts its open question to the user.",
    input: z.object({
      table: handle([...TABULAR], "A table that was read from a file"),
      ...readingSchema.shape,
    }),
    stores: { table: "table" },
    view: "table",
    offered: "with_files",
    timeoutSeconds: 900,
    async run({ table, ...corrections }, context) {
      if (Object.values(corrections).every((choice) => choice === undefined))
        throw openQuestion(table);
      const { file, part, reading, name } = await rereading(context.thread, table, corrections);
      const [read] = await readFile(file, { ...context, config, reading }, part);
      if (read) Object.assign(read.draft.options, { name, replaces: table.name });
      return {
        message: [
          `Read ${file.name} again. The new table takes the place of ${table.name}, and results made from that are out of date.`,
          ...(read?.draft.options.notes ?? []),
        ].join(" "),
        table: read?.draft,
      };
    },
  });
}

function openQuestion({ name, file }: Value): Problem {
  const [question] = file?.questions ?? [];
  if (!question) {
    return new Problem("invalid_arguments", `${name} has no open question. Give a correction.`);
  }
  const { text, columns, examples, choices } = question;
  return asking("ambiguous_reading", {
    text: `In ${file?.name}, ${someNames(columns)}: ${text}`,
    options: choices.map(({ label, preview, corrections }) => ({
      label: `${label} (${examples[0]}: ${preview[0]})`,
      arguments: corrections,
    })),
  });
}
