import type { CallToolResult, Tool as McpTool } from "@modelcontextprotocol/client";
import { z } from "zod";
import { parseCommands } from "../agent/commands.ts";
import { isRecord, parseJson } from "../base/json.ts";
import { Problem } from "../base/problem.ts";
import { count, nearest } from "../base/text.ts";
import type { McpClient } from "../mcp/client/client.ts";
import { asSchema, typesOf } from "../tools/lenient.ts";
import { rowPageSchema } from "../wire/rows.ts";
import type { ClientOptions } from "./connect.ts";
import { withMcpClient } from "./mcp-client.ts";
import {
  eachLine,
  fail,
  interruptible,
  print,
  printGrid,
  printJson,
  printRows,
  remark,
  SHOWN_ROWS,
  width,
} from "./terminal.ts";

/** Every tool has a deadline of its own. */
const PATIENCE_MS = 3_600_000;

const storedSchema = z
  .record(
    z.string(),
    z.object({
      handle: z.string(),
      uri: z.string(),
      kind: z.string(),
      rows: z.number().optional(),
    }),
  )
  .catch({});

export function showTools(name: string | undefined, options: ClientOptions): Promise<void> {
  return withMcpClient(options, async (client) => {
    const tools = await client.allTools();
    if (options.json) printJson(name ? findTool(tools, name) : tools);
    else if (name) printTool(findTool(tools, name));
    else printTools(tools);
  });
}

export function callTool(
  name: string,
  written: Record<string, string>,
  options: ClientOptions,
): Promise<void> {
  return withMcpClient(options, async (client) => {
    const tool = findTool(await client.allTools(), name);
    const { properties } = tool.inputSchema;
    // The shell has taken the quotes off, so only the schema can tell that 01234 or 1.50 is text.
    const given = Object.entries(written).map(([key, text]) => {
      const isText = typesOf(asSchema(properties?.[key])).join() === "string";
      return [key, isText ? text : (parseJson(text) ?? text)];
    });
    await interruptible((signal) => call(client, tool, Object.fromEntries(given), options, signal));
  });
}

export function repl(options: ClientOptions): Promise<void> {
  return withMcpClient({ ...options, lasting: true }, async (client) => {
    const tools = await client.allTools();
    remark(
      `${count(tools.length, "tool")}. Type NAME a=1 b="two words", tools, help NAME or exit.`,
    );
    const handle = async (line: string, signal: AbortSignal) => {
      const [, word = "", rest = ""] = line.match(/^\/?(\S*)\s*(.*)$/) ?? [];
      if (word === "help" && rest) return printTool(findTool(tools, rest));
      if (word === "help" || word === "tools") return printTools(tools);
      // Another server's names may hold what a command's cannot.
      const [command] = parseCommands(`/tool ${rest}`) ?? [];
      await call(client, findTool(tools, word), command?.arguments ?? {}, options, signal);
    };
    await eachLine(
      handle,
      tools.map(({ name }) => name),
    );
  });
}

function findTool(tools: McpTool[], name: string): McpTool {
  const found = tools.find((tool) => tool.name === name);
  if (found) return found;
  const close = nearest(
    name,
    tools.map((tool) => tool.name),
  );
  const advice = close.length > 0 ? `Did you mean ${close.join(" or ")}?` : "`tools` lists them.";
  throw new Problem("unknown_tool", `There is no tool ${name}. ${advice}`);
}

function printPairs(head: [string, string], rows: [string, string][]): void {
  const first = Math.max(...[head, ...rows].map(([name]) => name.length)) + 2;
  const second = Math.max(Math.min(width(), 120) - first - 3, 30);
  printGrid(head, rows, { wordWrap: true, colWidths: [first, second] });
}

function printTools(tools: McpTool[]): void {
  const summary = ({ description = "" }: McpTool) => description.split(/(?<=\.)\s/)[0] ?? "";
  printPairs(
    ["Tool", "What it does"],
    tools.map((tool) => [tool.name, summary(tool)]),
  );
}

function printTool({ name, description = "", inputSchema }: McpTool): void {
  print(`${name}: ${description}`);
  const rows = Object.entries(inputSchema.properties ?? {}).map(
    ([key, given]): [string, string] => {
      const schema = asSchema(given);
      const facts = [
        schema.enum?.join(" | ") ?? typesOf(schema).join(" or "),
        inputSchema.required?.includes(key) && "required",
        schema.default !== undefined && `default ${JSON.stringify(schema.default)}`,
      ];
      return [
        key,
        [facts.filter(Boolean).join(", "), schema.description].filter(Boolean).join(". "),
      ];
    },
  );
  if (rows.length > 0) printPairs(["Parameter", "Takes"], rows);
}

async function call(
  client: McpClient,
  tool: McpTool,
  given: Record<string, unknown>,
  { json }: ClientOptions,
  signal: AbortSignal,
): Promise<void> {
  const result = await client.call(tool, given, {
    whole: json,
    signal,
    timeout: PATIENCE_MS,
    onprogress: ({ progress, total, message }) =>
      remark(`${tool.name}: ${message ?? (total ? `${progress} of ${total}` : progress)}`),
  });
  if (!json) return printResult(client, result);
  printJson(result.structuredContent ?? result);
  if (result.isError) process.exitCode = 1;
}

async function printResult(client: McpClient, result: CallToolResult): Promise<void> {
  const { structuredContent: data } = result;
  const { message, values, detail, fix_hint, ...fields } = isRecord(data) ? data : {};
  const text = result.content
    .map((block) => (block.type === "text" ? block.text : `(${block.type})`))
    .join("\n");
  if (result.isError) return fail([detail ?? text, fix_hint].filter(Boolean).join(" "));

  const stored = Object.values(storedSchema.parse(values));
  if (stored.length === 0) {
    const lists = [parseJson(text), ...Object.values(fields)].filter(Array.isArray);
    const records = lists.find((list) => list.length > 0 && list.every(isRecord));
    if (!records || parseJson(text) === undefined) print(text);
    if (records) printRows(records);
    return;
  }
  print(String(message ?? text));
  for (const { handle, uri, kind, rows } of stored) {
    print(`\n${handle}  ${kind}${rows === undefined ? "" : `, ${count(rows, "row")}`}`);
    if (!rows) continue;
    const request = encodeURIComponent(JSON.stringify({ limit: SHOWN_ROWS }));
    const [page] = (await client.readResource({ uri: `${uri}/rows?request=${request}` })).contents;
    if (page && "text" in page) printRows(rowPageSchema.parse(parseJson(page.text)).rows, rows);
  }
}
