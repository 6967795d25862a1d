import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import {
  StreamableHTTPClientTransport,
  StreamableHTTPError,
} from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import {
  ErrorCode,
  ListToolsResultSchema,
  McpError,
  type Tool as McpTool,
  ToolListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import pTimeout from "p-timeout";
import { VERSION } from "../../base/package.ts";
import { codeOf, messageOf, Problem } from "../../base/problem.ts";
import { cut } from "../../base/text.ts";
import { hideSecrets } from "../../tools/secrets.ts";
import type { Server } from "./servers.ts";

const MAX_TOOLS = 2000;
const MAX_MESSAGE_BYTES = 64e6;
const KEPT_STDERR = 400;

const SHOWS_VIEWS = {
  extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } },
};

/** The way to one outside server. Whenever it is found broken, the next use opens it again. */
export class Connection {
  readonly #server: Server;
  readonly #folder: string;
  readonly #onTools: (tools: McpTool[]) => void;
  #current: { client: Client; ready: Promise<void> } | undefined;
  #stderr = "";
  #closed = false;

  constructor(server: Server, folder: string, onTools: (tools: McpTool[]) => void) {
    this.#server = server;
    this.#folder = folder;
    this.#onTools = onTools;
  }

  /** A caller's `credentials` get a connection of their own, which ends with the work. */
  async withClient<Result>(
    work: (client: Client) => Promise<Result>,
    credentials: Record<string, string> = {},
  ): Promise<Result> {
    try {
      if (Object.keys(credentials).length > 0) return await this.#alone(work, credentials);
      // A server that has forgotten the session did nothing, so it is safe to ask again.
      return await this.#shared(work).catch((error) =>
        isForgotten(error) ? this.#shared(work) : Promise.reject(error),
      );
    } catch (error) {
      throw this.#explain(error, Object.values(credentials));
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#current?.client.close();
  }

  async #shared<Result>(work: (client: Client) => Promise<Result>): Promise<Result> {
    if (this.#closed) throw new Error("this server is stopping");
    this.#current ??= this.#open();
    const { client, ready } = this.#current;
    await ready;
    try {
      return await work(client);
    } catch (error) {
      // Other calls share the connection, so it is given up only if the server is really gone.
      if (isForgotten(error)) this.#drop(client);
      else client.ping({ timeout: this.#timeoutMs }).catch(() => this.#drop(client));
      throw error;
    }
  }

  async #alone<Result>(
    work: (client: Client) => Promise<Result>,
    credentials: Record<string, string>,
  ): Promise<Result> {
    const client = newClient();
    try {
      await this.#connect(client, credentials);
      return await work(client);
    } finally {
      await client.close();
    }
  }

  #open() {
    const client = newClient();
    const list = async () => this.#onTools(await listTools(client, this.#timeoutMs));
    client.onclose = () => this.#forget(client);
    client.setNotificationHandler(ToolListChangedNotificationSchema, list);
    const ready = this.#connect(client).then(list);
    ready.catch(() => this.#drop(client));
    return { client, ready };
  }

  #connect(client: Client, credentials: Record<string, string> = {}): Promise<void> {
    const milliseconds = this.#timeoutMs;
    const connecting = client.connect(this.#transport(credentials), { timeout: 2 * milliseconds });
    return pTimeout(connecting, { milliseconds, message: `no answer in ${milliseconds / 1000} s` });
  }

  #transport(credentials: Record<string, string>): Transport {
    const { address } = this.#server;
    if ("url" in address) {
      const url = new URL(address.url);
      const options = { requestInit: { headers: { ...address.headers, ...credentials } } };
      return url.pathname.endsWith("/sse")
        ? new SSEClientTransport(url, options)
        : new StreamableHTTPClientTransport(url, options);
    }
    const transport = new StdioClientTransport({
      ...address,
      cwd: this.#folder,
      stderr: "pipe",
      maxBufferSize: MAX_MESSAGE_BYTES,
    });
    this.#stderr = "";
    // Unread, the pipe would fill and the server would hang. Its last words often say what is wrong.
    transport.stderr?.on("data", (chunk) => {
      this.#stderr = hideSecrets(this.#stderr + chunk, this.#server.secrets).slice(-KEPT_STDERR);
    });
    return transport;
  }

  #forget(client: Client): void {
    if (this.#current?.client === client) this.#current = undefined;
  }

  #drop(client: Client): void {
    this.#forget(client);
    void client.close();
  }

  get #timeoutMs(): number {
    return this.#server.address.timeout * 1000;
  }

  #explain(error: unknown, credentials: string[]): Problem {
    const { name, secrets } = this.#server;
    const say = (text: string) => cut(hideSecrets(text, [...secrets, ...credentials]), 1000);
    if (error instanceof McpError && error.code !== ErrorCode.ConnectionClosed)
      return new Problem("server_error", say(`${name} answered: ${error.message}`));
    const reason = codeOf(error) ?? messageOf(error);
    const lastWords = this.#stderr.trim() && ` It last wrote: ${this.#stderr.trim()}`;
    const detail = `The MCP server ${name} is not answering (${reason}).${lastWords}`;
    return new Problem("server_unavailable", say(detail), { status: 502 });
  }
}

function newClient(): Client {
  return new Client({ name: "plumbline", version: VERSION }, { capabilities: SHOWS_VIEWS });
}

function isForgotten(error: unknown): boolean {
  return error instanceof StreamableHTTPError && (error.code === 404 || error.code === 400);
}

/** Every page. Not `listTools`, where one tool's faulty output schema would lose them all. */
export async function listTools(client: Client, timeout?: number): Promise<McpTool[]> {
  const tools: McpTool[] = [];
  if (!client.getServerCapabilities()?.tools) return tools;
  let cursor: string | undefined;
  do {
    const asked = { method: "tools/list", params: { cursor } };
    const page = await client.request(asked, ListToolsResultSchema, { timeout });
    tools.push(...page.tools);
    cursor = page.tools.length > 0 ? page.nextCursor : undefined;
  } while (cursor && tools.length < MAX_TOOLS);
  return tools;
}
