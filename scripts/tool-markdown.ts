import { asSchema, typesOf } from "../src/tools/lenient.ts";
import type { ToolServices } from "../src/tools/services.ts";
import { HANDLE_KEYWORD, type JsonSchema, type Tool } from "../src/tools/tool.ts";
import { builtInToolsets } from "../src/toolsets/index.ts";

const OFFERED = {
  always: "",
  with_files: "Offered to the model once the thread has a file.",
  on_demand: "The model loads it on demand.",
};

/** The reference for our own tools, as they are with the spatial extension. */
export function toolReference(services: ToolServices): string {
  const toolsets = builtInToolsets({ ...services, engine: { ...services.engine, spatial: true } });
  const link = ({ name }: Tool) => `[${name}](#${name})`;
  return `${[
    "# Tools",
    "Generated from the declarations by `npm run docs`. Run any tool as `/name a=1` in the chat, with [`plumbline call`](cli.md), or over [MCP](mcp.md).",
    table(
      ["Toolset", "Tools"],
      toolsets.map(({ name, tools }) => [`\`${name}\``, tools.map(link).join(", ")]),
    ),
    ...toolsets.flatMap(({ name, description, tools }) => [
      `## ${name}`,
      description,
      ...tools.flatMap(section),
    ]),
  ].join("\n\n")}\n`;
}

function section({
  name,
  description,
  inputSchema,
  stores = {},
  view,
  offered = "always",
}: Tool): string[] {
  const parameters = Object.entries(inputSchema.properties ?? {}).map(([parameter, given]) => {
    const schema = asSchema(given);
    const fallback = schema.default === undefined ? "" : `\`${JSON.stringify(schema.default)}\``;
    const isRequired = inputSchema.required?.includes(parameter);
    return [
      `\`${parameter}\``,
      typeOf(schema),
      isRequired ? "required" : fallback,
      schema.description ?? "",
    ];
  });
  const stored = Object.entries(stores).map(([field, kind]) => `\`${field}\` (${kind})`);
  const facts = [
    stored.length > 0 && `Stores ${stored.join(", ")}.`,
    view && `View: ${view}.`,
    OFFERED[offered],
  ];
  return [
    `### ${name}`,
    description,
    parameters.length > 0 ? table(["Parameter", "Type", "Default", "Meaning"], parameters) : "",
    facts.filter(Boolean).join(" "),
  ].filter(Boolean);
}

function typeOf(schema: JsonSchema): string {
  if (schema.anyOf) return [...new Set(schema.anyOf.map(typeOf))].join(" or ");
  if (schema.enum) return schema.enum.map((option) => `\`${option}\``).join(", ");
  const rule = schema[HANDLE_KEYWORD];
  if (rule) return asSchema(rule).orText ? "handle or string" : "handle";
  if (schema.type === "array") return `list of ${typeOf(asSchema(schema.items))}`;
  return typesOf(schema).join(" or ") || "any";
}

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]) =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [head, head.map(() => "---"), ...rows].map(line).join("\n");
}
