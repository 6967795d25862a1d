import { asSchema } from "../tools/lenient.ts";
import { HANDLE_KEYWORD, type JsonSchema, type Tool } from "../tools/tool.ts";
import type { Toolbox } from "../tools/toolbox.ts";

export const HELP = "help";

const GUIDE = `Ask about a place or your own data in plain words. Add a file, draw on the map or select rows, and "this" then means it. Press a figure in an answer to see its rows.

A command runs one tool with no model, such as \`/query sql="SELECT 1 + 1"\`. Type \`@\` to name an earlier result, and \`/help query\` to see what a command takes.`;

/** What `/help` says, as Markdown: of all commands, or of one. */
export async function helpOn(toolbox: Toolbox, name: string | undefined): Promise<string> {
  if (!name) {
    const withheld = new Set((await toolbox.withheld()).map(({ tool }) => tool));
    const lines = toolbox.entries
      .filter(({ tool }) => !withheld.has(tool.name))
      .map(({ tool }) => `- \`/${tool.name}\`${tool.title ? `: ${tool.title}` : ""}`);
    return `${GUIDE}\n\n${lines.join("\n")}`;
  }
  const tool = toolbox.find(name)?.tool;
  return tool ? usageOf(tool) : toolbox.unknown(name).message;
}

function usageOf({ name, title, description, inputSchema }: Tool): string {
  const lines = Object.entries(inputSchema.properties ?? {}).map(([parameter, schema]) => {
    const need = inputSchema.required?.includes(parameter) ? " (required)" : "";
    const about = describe(asSchema(schema));
    return `- \`${parameter}\`${need}${about && `: ${about}`}`;
  });
  return [`**/${name}**: ${title ?? description}`, lines.join("\n") || "It takes nothing."].join(
    "\n\n",
  );
}

function describe(schema: JsonSchema): string {
  if (HANDLE_KEYWORD in schema) {
    const rule = schema[HANDLE_KEYWORD];
    const orText = typeof rule === "object" && rule !== null && "orText" in rule && rule.orText;
    return `${orText ? "text, or " : ""}an earlier result (type \`@\` to choose one)`;
  }
  return [schema.description, schema.enum?.join(", ")].filter(Boolean).join(": ");
}
