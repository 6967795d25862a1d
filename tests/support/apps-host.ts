import { build } from "esbuild";
import { packagePath } from "../../src/base/package.ts";
import { startLoopback } from "./loopback.ts";

/** What a host allows a view that declares no origins. */
const VIEW_POLICY =
  "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:; worker-src blob:";

const HOST = `
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";
window.messages = [];
window.show = async (html, result, theme) => {
  const frame = document.querySelector("iframe");
  const bridge = new AppBridge(null, { name: "host", version: "1" }, { serverResources: {}, message: { text: {} } }, { hostContext: { theme } });
  bridge.onreadresource = (params) => readResource(params);
  bridge.onmessage = async ({ content }) => (messages.push(content[0].text), {});
  bridge.onsizechange = ({ height }) => (frame.height = height);
  bridge.oninitialized = () => bridge.sendToolResult(result);
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html;
};`;

/** An MCP Apps host made of the protocol's own bridge. `show` calls a tool and frames its view. */
export async function startAppsHost(browser) {
  const stdin = { contents: HOST, resolveDir: packagePath("") };
  const [{ text: script }] = (await build({ stdin, bundle: true, write: false })).outputFiles;
  const html = `<!doctype html><link rel="icon" href="data:,"><iframe sandbox="allow-scripts" width="720" style="border:0"></iframe><script>__zod_globalConfig = { jitless: true };${script}</script>`;
  const headers = {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": VIEW_POLICY,
  };
  const server = await startLoopback(() => new Response(html, { headers }));

  async function show(client, name, result, theme = "light") {
    const { _meta } = (await client.listTools()).tools.find((tool) => tool.name === name);
    const [{ text }] = (await client.readResource({ uri: _meta.ui.resourceUri })).contents;
    const page = await browser.open(server.url, { viewport: { width: 736, height: 460 } });
    await page.exposeFunction("readResource", (params) => client.readResource(params));
    await page.evaluate((given) => window.show(...given), [text, result, theme]);
    return { page, view: page.frameLocator("iframe"), messages: () => page.evaluate("messages") };
  }
  return { show, close: server.close };
}
