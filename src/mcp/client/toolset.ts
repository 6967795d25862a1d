import type { CallToolResult, Tool as McpTool } from "@modelcontextprotocol/client";
import { z } from "zod";
import { isRecord } from "../../base/json.ts";
import type { Log } from "../../base/log.ts";
import { messageOf, Problem } from "../../base/problem.ts";
import { cut } from "../../base/text.ts";
import { Draft } from "../../state/drafts.ts";
import type { OutsideToolset, OutsideView } from "../../tools/outside.ts";
import { HANDLE_KEYWORD, type Tool, type ToolContext } from "../../tools/tool.ts";
import { WHOLE_RESULT_FIELD } from "../../wire/views.ts";
import { shortHash, toolAlias } from "./aliases.ts";
import { Connection } from "./connection.ts";
import { cleanResult, toOutput } from "./output.ts";
import type { Server } from "./servers.ts";

const FIRST_RETRY_MS = 1000;
const MAX_RETRY_MS = 60_000;
const MAX_DESCRIPTION = 1500;

const uiSchema = z
  .object({ resourceUri: z.string().optional(), visibility: z.array(z.string()).optional() })
  .catch({});

type CallOptions = Pick<ToolContext, "signal"> &
  Partial<Pick<ToolContext, "credentials" | "progress">>;

/** An outside MCP server as one more toolset. It has no tools until the server first answers. */
export class ServerToolset implements OutsideToolset {
  readonly name: string;
  readonly description: string;
  readonly credentialHeaders: string[];
  views: Record<string, () => Promise<string>> = {};
  fault: string | undefined = "It has not answered yet.";
  readonly #server: Server;
  readonly #connection: Connection;
  readonly #log: Log;
  #listed: McpTool[] = [];
  #tools: Tool[] = [];
  #retry = { at: Number.POSITIVE_INFINITY, pauseMs: FIRST_RETRY_MS };

  constructor(name: string, server: Server, folder: string, log: Log) {
    this.name = name;
    this.description = `The tools of the MCP server ${server.name}.`;
    this.credentialHeaders = server.credentialHeaders;
    this.#server = server;
    this.#log = log;
    this.#connection = new Connection(server, folder, (tools) => this.#adopt(tools));
  }

  /** With no tools there can be no call to reconnect on, so being asked for them does that. */
  get tools(): Tool[] {
    if (this.fault && Date.now() >= this.#retry.at) void this.connect();
    return this.#tools;
  }

  /** Never throws. */
  async connect(): Promise<void> {
    const { pauseMs } = this.#retry;
    this.#retry.at = Number.POSITIVE_INFINITY;
    await this.#connection
      .withClient(async () => {})
      .catch((error) => {
        if (this.fault !== messageOf(error)) this.#log.warn(messageOf(error));
        this.fault = messageOf(error);
        this.#retry = {
          at: Date.now() + pauseMs,
          pauseMs: Math.min(pauseMs * 2, MAX_RETRY_MS),
        };
      });
  }

  async readView(view: string): Promise<OutsideView> {
    const uri = this.#listed.map(viewUriOf).find((uri) => uri && viewName(uri) === view) ?? "";
    const { contents } = await this.#connection.withClient((client) =>
      client.readResource({ uri }),
    );
    const [found] = contents;
    if (!found) throw new Problem("not_found", `${this.name} has no ${uri}.`, { status: 404 });
    const html = "text" in found ? found.text : Buffer.from(found.blob, "base64").toString();
    return { html, csp: isRecord(found._meta?.ui) ? found._meta.ui.csp : undefined };
  }

  async callFromView(name: string, input: unknown, options: CallOptions): Promise<CallToolResult> {
    const listed = this.#listed.find((tool) => tool.name === name && isFor("app", tool));
    if (listed) return this.#call(listed, input, options);
    const detail = `${this.name} has no tool ${cut(name, 80)} that a view may call.`;
    throw new Problem("unknown_tool", detail, { status: 404 });
  }

  close(): Promise<void> {
    return this.#connection.close();
  }

  #adopt(listed: McpTool[]): void {
    this.fault = undefined;
    this.#listed = [...new Map(listed.map((tool) => [tool.name, tool])).values()];
    this.#tools = this.#listed
      .filter((tool) => isFor("model", tool) && tool.execution?.taskSupport !== "required")
      .map((tool) => this.#toTool(tool));
    const views = this.#tools.flatMap(({ view }) => view ?? []);
    this.views = Object.fromEntries(
      views.map((view) => [view, async () => (await this.readView(view)).html]),
    );
  }

  #toTool(listed: McpTool): Tool {
    const uri = viewUriOf(listed);
    return {
      name: toolAlias(this.name, listed.name),
      description: cut(listed.description || listed.title || listed.name, MAX_DESCRIPTION),
      input: z.looseObject({}),
      // With our keyword, a server would be handed our record of a value in place of its content.
      inputSchema: JSON.parse(
        JSON.stringify(listed.inputSchema, (key, item) =>
          key === HANDLE_KEYWORD || key === "$schema" ? undefined : item,
        ),
      ),
      view: uri && viewName(uri),
      openWorld: true,
      timeoutSeconds: this.#server.address.timeout,
      run: async (input, context) => {
        const result = await this.#call(listed, input, context);
        context.credit({ name: `${this.#server.name} (MCP server)` });
        const output = await toOutput(result, context);
        if (uri) output[WHOLE_RESULT_FIELD] = Draft.json(result, { previewRows: 0 });
        return output;
      },
    };
  }

  async #call(tool: McpTool, input: unknown, options: CallOptions): Promise<CallToolResult> {
    const { signal, credentials = {}, progress } = options;
    const result = await this.#connection.withClient(
      (client) =>
        client.call(tool, isRecord(input) ? input : {}, {
          whole: true,
          signal,
          // A little later than the tool's own deadline, whose message is the better one.
          timeout: (this.#server.address.timeout + 1) * 1000,
          onprogress: ({ progress: done, total }) => total && progress?.(done, total),
        }),
      credentials,
    );
    return cleanResult(result, [...this.#server.secrets, ...Object.values(credentials)]);
  }
}

function viewUriOf({ _meta }: McpTool): string | undefined {
  const uri = uiSchema.parse(_meta?.ui).resourceUri ?? _meta?.["ui/resourceUri"];
  return typeof uri === "string" && uri.startsWith("ui://") ? uri : undefined;
}

function viewName(uri: string): string {
  return `view-${shortHash(uri)}`;
}

function isFor(caller: "model" | "app", { _meta }: McpTool): boolean {
  return uiSchema.parse(_meta?.ui).visibility?.includes(caller) ?? true;
}
