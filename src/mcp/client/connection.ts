import {
  type Tool as McpTool,
  ProtocolError,
  SdkError,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import pTimeout from "p-timeout";
import { codeOf, messageOf, Problem } from "../../base/problem.ts";
import { cut } from "../../base/text.ts";
import { hideSecrets } from "../../tools/secrets.ts";
import { McpClient } from "./client.ts";
import type { Server } from "./servers.ts";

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
  #current: { client: McpClient; ready: Promise<void> } | undefined;
  #stderr = "";
  #closed = false;

  constructor(server: Server, folder: string, onTools: (tools: McpTool[]) => void) {
    this.#server = server;
    this.#folder = folder;
    this.#onTools = onTools;
  }

  /** A caller's `credentials` get a connection of their own, which ends with the work. */
  async withClient<Result>(
    work: (client: McpClient) => Promise<Result>,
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

  async #shared<Result>(work: (client: McpClient) => Promise<Result>): Promise<Result> {
    if (this.#closed) throw new Error("this server is stopping");
    this.#current ??= this.#open();
    const { client, ready } = this.#current;
    await ready;
    try {
      return await work(client);
    } catch (error) {
      // Other calls share the connection, so it is given up only if the server is really gone.
      if (isForgotten(error)) this.#drop(client);
      else client.probe(this.#timeoutMs).catch(() => this.#drop(client));
      throw error;
    }
  }

  async #alone<Result>(
    work: (client: McpClient) => Promise<Result>,
    credentials: Record<string, string>,
  ): Promise<Result> {
    const client = new McpClient({ capabilities: SHOWS_VIEWS });
    try {
      await this.#connect(client, credentials);
      return await work(client);
    } finally {
      await client.close();
    }
  }

  #open() {
    const list = async () => this.#onTools(await client.allTools(this.#timeoutMs));
    const onChanged = () => void list().catch(() => {});
    const client: McpClient = new McpClient({
      capabilities: SHOWS_VIEWS,
      listChanged: { tools: { autoRefresh: false, onChanged } },
    });
    const ready = this.#connect(client).then(() => {
      client.onclose = () => this.#forget(client);
      return list();
    });
    ready.catch(() => this.#drop(client));
    return { client, ready };
  }

  #connect(client: McpClient, credentials: Record<string, string> = {}): Promise<void> {
    const milliseconds = this.#timeoutMs;
    const connecting = client.open(() => this.#transport(credentials), 2 * milliseconds);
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

  #forget(client: McpClient): void {
    if (this.#current?.client === client) this.#current = undefined;
  }

  #drop(client: McpClient): void {
    this.#forget(client);
    void client.close();
  }

  get #timeoutMs(): number {
    return this.#server.address.timeout * 1000;
  }

  #explain(error: unknown, credentials: string[]): Problem {
    const { name, secrets } = this.#server;
    const say = (text: string) => cut(hideSecrets(text, [...secrets, ...credentials]), 1000);
    if (error instanceof ProtocolError)
      return new Problem("server_error", say(`${name} answered: ${error.message}`));
    // The SDK's own codes say less than its words.
    const reason = codeOf(error instanceof SdkError ? error.cause : error) ?? messageOf(error);
    const lastWords = this.#stderr.trim() && ` It last wrote: ${this.#stderr.trim()}`;
    const detail = `The MCP server ${name} is not answering (${reason}).${lastWords}`;
    return new Problem("server_unavailable", say(detail), { status: 502 });
  }
}

function isForgotten(error: unknown): boolean {
  return error instanceof SdkHttpError && (error.status === 404 || error.status === 400);
}
