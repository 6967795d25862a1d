import "../ui/base.css";
import "./view.css";
import { App, applyDocumentTheme } from "@modelcontextprotocol/ext-apps";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { MessageSquare } from "lucide-react";
import { type ComponentType, type ReactNode, useState } from "react";
import { createRoot } from "react-dom/client";
import { messageOf } from "../../src/base/problem.ts";
import { cut } from "../../src/base/text.ts";
import { VIEW_DATA_KEY, type ViewData, type ViewItem } from "../../src/wire/views.ts";
import { Button } from "../ui/button.tsx";
import { titleOf } from "../ui/format.ts";
import { Empty, Loading, Notice } from "../ui/status.tsx";

const HEIGHT = 440;

export interface ViewProps<Content> extends ViewData {
  items: (ViewItem & { content: Content })[];
  /** The last of `items`: what the call made. */
  item: ViewItem & { content: Content };
  theme: "light" | "dark";
}

const app = new App({ name: "plumbline", version: "1" }, {}, { autoResize: false });

/** A resource from the server, by way of the host. An image comes as `{media_type, base64}`. */
export async function readResource<Content>(uri: string): Promise<Content> {
  const [found] = (await app.readServerResource({ uri })).contents;
  if (!found) throw new Error("The server sent nothing.");
  return JSON.parse(
    "text" in found
      ? found.text
      : JSON.stringify({ media_type: found.mimeType, base64: found.blob }),
  );
}

/** Runs a page as an MCP App, which shows `View` once its host has passed on a tool's result. */
export async function startView<Content>(
  View: ComponentType<ViewProps<Content>>,
  load: (item: ViewItem) => Promise<Content> = ({ uri }) => readResource(uri),
): Promise<void> {
  const root = createRoot(document.body.appendChild(document.createElement("main")));
  const say = (notice: ReactNode) => root.render(<Empty>{notice}</Empty>);
  let draw = () => {};
  const theme = () => app.getHostContext()?.theme ?? "light";

  async function show({ _meta, content, structuredContent }: CallToolResult): Promise<void> {
    const data = _meta?.[VIEW_DATA_KEY] as ViewData | undefined;
    const items = await Promise.all(
      (data?.items ?? []).map(async (item) => ({
        ...item,
        content: (item.content as Content) ?? (await load(item)),
      })),
    );
    const item = items.at(-1);
    if (!item) {
      const [said] = content;
      const text = structuredContent?.detail ?? (said?.type === "text" && said.text);
      return say(typeof text === "string" ? cut(text, 500) : "Nothing to show.");
    }
    draw = () =>
      root.render(<View key={item.handle} {...data} {...{ items, item }} theme={theme()} />);
    draw();
  }

  root.render(<Loading>Waiting for the result…</Loading>);
  app.ontoolresult = (result) =>
    show(result).catch((error) =>
      say(<Notice tone="danger">This result could not be read. {messageOf(error)}</Notice>),
    );
  app.ontoolcancelled = () => say("The call was stopped.");
  app.onhostcontextchanged = () => {
    applyDocumentTheme(theme());
    draw();
  };
  await app.connect();
  applyDocumentTheme(theme());
  await app.sendSizeChanged({ height: HEIGHT });
}

export function Frame({
  item: { value },
  action,
  children,
}: {
  item: ViewItem;
  action?: ReactNode;
  children: ReactNode;
}) {
  const credits = value.origin.sources.map(({ credit, name }) => credit ?? name);
  return (
    <>
      <header>
        <h1 className="truncate">{titleOf(value)}</h1>
        {action}
      </header>
      <section>{children}</section>
      {credits.length > 0 && (
        <footer className="hint truncate">{[...new Set(credits)].join(" · ")}</footer>
      )}
    </>
  );
}

/** Sends the chat a message about some rows. It names them by number, so their text is never the user's words. */
export function AskButton({ handle, rows }: { handle: string; rows?: number[] }) {
  const [refused, setRefused] = useState(false);
  if (rows?.length === 0) return null;
  const which =
    rows && `${rows.length > 1 ? "rows" : "row"} ${cut(rows.join(", "), 500)} (counted from 0) of `;
  async function ask(): Promise<void> {
    const text = `Tell me more about ${which ?? ""}${handle}.`;
    const reply = await app
      .sendMessage({ role: "user", content: [{ type: "text", text }] })
      .catch(() => ({ isError: true }));
    setRefused(Boolean(reply.isError));
  }
  return (
    <Button small icon={MessageSquare} onClick={ask}>
      {refused
        ? "The chat did not take it. Try again"
        : rows && rows.length > 1
          ? `Ask about these ${rows.length}`
          : "Ask about this"}
    </Button>
  );
}
