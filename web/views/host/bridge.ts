import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";
import { type CallToolResult, CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import type { Call } from "../../../src/transcript/calls.ts";
import { isCommand } from "../../../src/transcript/commands.ts";
import { WHOLE_RESULT_FIELD } from "../../../src/wire/views.ts";
import { api } from "../../client/api.ts";
import { webAddress } from "../../ui/format.ts";

/** A tool call whose toolset brought its own view. */
export interface FramedCall extends Call {
  threadId: string;
  /** `ui://{toolset}/{view}`. */
  uri: string;
}

export interface HostOptions {
  theme: "light" | "dark";
  onHeight(height: number): void;
  /** Gives whether the chat took it. */
  onMessage(text: string): Promise<boolean>;
  onFailure(error: unknown): void;
}

const MAX_ROWS = 10_000;

/** Speaks MCP Apps to the view in `frame`. It must be called before that view has loaded. */
export function hostView(
  frame: HTMLIFrameElement,
  call: FramedCall,
  hosting: HostOptions,
): AppBridge {
  const bridge = new AppBridge(
    null,
    { name: "plumbline", version: "1" },
    { openLinks: {}, serverTools: {}, message: { text: {} } },
    { hostContext: { theme: hosting.theme, displayMode: "inline", platform: "web" } },
  );
  // A view is a stranger's code, so it speaks for the user only just after they have used it.
  const isUsersDoing = () => document.activeElement === frame && navigator.userActivation.isActive;

  bridge.oninitialized = async () => {
    await bridge.sendToolInput({ arguments: call.arguments });
    await resultOf(call).then((result) => bridge.sendToolResult(result), hosting.onFailure);
  };
  bridge.onsizechange = ({ height }) => height && hosting.onHeight(height);
  bridge.onmessage = async ({ content }) => {
    const text = content
      .flatMap((block) => (block.type === "text" ? block.text : []))
      .join("\n")
      .trim();
    // A command would run any tool with no model in between.
    const isProse = text !== "" && !isCommand(text);
    return { isError: !(isProse && isUsersDoing() && (await hosting.onMessage(text))) };
  };
  bridge.onopenlink = async ({ url }) => {
    const address = isUsersDoing() && webAddress(url);
    if (address) open(address, "_blank", "noopener,noreferrer");
    return { isError: !address };
  };
  const [toolset = ""] = call.uri.slice("ui://".length).split("/");
  bridge.oncalltool = async (json, { signal }) =>
    CallToolResultSchema.parse(await api("POST /views/:toolset/calls", { toolset, json, signal }));

  const view = frame.contentWindow;
  if (view) bridge.connect(new PostMessageTransport(view, view)).catch(hosting.onFailure);
  return bridge;
}

/** The result as an MCP host would have had it, made again from what the thread stored. */
async function resultOf({ threadId, made, message = "" }: FramedCall): Promise<CallToolResult> {
  const query = { limit: MAX_ROWS };
  const read = async (key: string) =>
    (await api("GET /threads/:id/state/:key{.+}", { id: threadId, key, query })).value;
  const whole = made[WHOLE_RESULT_FIELD];
  if (whole) return CallToolResultSchema.parse(await read(whole));
  const fields = await Promise.all(
    Object.entries(made).map(async ([field, name]) => [field, await read(name)]),
  );
  return {
    content: [{ type: "text", text: message }],
    structuredContent: { message, ...Object.fromEntries(fields) },
  };
}
