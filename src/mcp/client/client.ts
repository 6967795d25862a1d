import {
  type CallToolResult,
  Client,
  type ClientOptions,
  type Tool as McpTool,
  ProtocolError,
  type RequestOptions,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { newId } from "../../base/ids.ts";
import { VERSION } from "../../base/package.ts";
import { SESSION_KEY, WHOLE_VALUES_KEY } from "../../tools/outside.ts";

const MAX_TOOLS = 2000;

/** A client of either revision of MCP: the one that starts with `initialize`, or 2026-07-28. */
export class McpClient extends Client {
  /** Names its thread at another Plumbline, as the newer revision has no sessions. */
  readonly #session: string;

  constructor({ session = newId(), ...options }: ClientOptions & { session?: string } = {}) {
    super(
      { name: "plumbline", version: VERSION },
      { ...options, versionNegotiation: { mode: "auto" } },
    );
    this.#session = session;
  }

  /**
   * Tries one revision, and the other if the server refuses it. Over HTTP the newer goes first.
   * A program is greeted in the older way, as asking it for the newer would start it twice.
   */
  async open(newTransport: () => Transport, timeout?: number): Promise<void> {
    const older = { timeout, prior: { kind: "legacy" } } as const;
    const transport = newTransport();
    const isHttp = transport instanceof StreamableHTTPClientTransport;
    try {
      await this.connect(transport, isHttp ? { timeout } : older);
    } catch (error) {
      // Some older servers answer a method that they do not know with a 500.
      const isRefusal =
        error instanceof ProtocolError || (error instanceof SdkHttpError && error.status === 500);
      if (!isRefusal) throw error;
      await this.close();
      await this.connect(newTransport(), isHttp ? older : { timeout });
    }
  }

  /** Rejects if the server is gone. */
  probe(timeout: number): Promise<unknown> {
    return this.getProtocolEra() === "modern" ? this.discover({ timeout }) : this.ping({ timeout });
  }

  /** Every page, up to a limit. */
  async allTools(timeout?: number): Promise<McpTool[]> {
    const tools: McpTool[] = [];
    if (!this.getServerCapabilities()?.tools) return tools;
    let cursor: string | undefined;
    do {
      const page = await this.request({ method: "tools/list", params: { cursor } }, { timeout });
      tools.push(...page.tools);
      cursor = page.tools.length > 0 ? page.nextCursor : undefined;
    } while (cursor && tools.length < MAX_TOOLS);
    return tools;
  }

  /** The result is not held to the tool's output schema, which servers often get wrong. */
  call(
    tool: McpTool,
    given: Record<string, unknown>,
    { whole, ...options }: RequestOptions & { whole?: boolean },
  ): Promise<CallToolResult> {
    const _meta = { [WHOLE_VALUES_KEY]: whole, [SESSION_KEY]: this.#session };
    const toolDefinition = { ...tool, outputSchema: undefined };
    return this.callTool(
      { name: tool.name, arguments: given, _meta },
      { ...options, toolDefinition },
    );
  }
}
