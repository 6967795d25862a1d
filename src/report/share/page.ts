import { Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { html } from "hono/html";
import { withoutSecrets } from "../../base/addresses.ts";
import { readBuiltPage } from "../../base/package.ts";
import type { Config } from "../../config/index.ts";
import { SHARE_DATA_ID, type SharePageData } from "../../wire/shares.ts";
import { type Packed, scriptJson } from "./store.ts";

/** A basemap whose address holds a key is not the reader's to use. They get the built-in one. */
function basemapOf({ BASEMAP_STYLE_URL: url }: Config): string | undefined {
  return url && withoutSecrets(url) === url ? url : undefined;
}

/** It can reach the map's services, and nothing of this server's. Any site may frame it. */
export function sharePolicy(config: Config): string {
  const services = [basemapOf(config), config.GIBS_URL].flatMap((url) =>
    url ? new URL(url).origin : [],
  );
  return [
    "default-src 'none'",
    "script-src 'unsafe-inline' blob:",
    "style-src 'unsafe-inline'",
    "font-src data:",
    "worker-src blob:",
    ...["img", "connect"].map((kind) => [`${kind}-src data: blob:`, ...services].join(" ")),
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
}

/** One HTML document with its code, fonts and data inside: the same at a link and in a file. */
export async function sharePage(
  config: Config,
  { title, plotly, snapshot }: Packed,
  downloadUrl?: string,
): Promise<Readable> {
  const code = await readBuiltPage(plotly ? "share-plotly" : "share");
  const beside: Omit<SharePageData, "snapshot"> = {
    basemapStyleUrl: basemapOf(config),
    downloadUrl,
  };
  const head = html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${sharePolicy(config)}">
<meta name="viewport" content="width=device-width">
<meta name="referrer" content="no-referrer">
<meta name="robots" content="noindex">
<title>${title || "Shared from Plumbline"}</title>
<link rel="icon" href="data:,">
<script type="application/json" id="${SHARE_DATA_ID}">`;
  async function* pieces(): AsyncGenerator<Uint8Array> {
    yield Buffer.from(`${head}${scriptJson({ ...beside, snapshot: 0 }).slice(0, -"0}".length)}`);
    yield* createGunzip().end(snapshot);
    yield Buffer.from(`}</script>\n${code}</html>`);
  }
  return Readable.from(pieces(), { objectMode: false });
}

const notice = (title: string, text: string) => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<title>${title}</title>
<body style="font: 1rem/1.5 system-ui, sans-serif; max-width: 28rem; margin: 20vh auto; padding: 0 1.5rem">
<h1 style="font: 1.75rem Georgia, serif">${title}</h1>
<p>${text}</p>
</html>`;

export const ENDED_PAGE = notice(
  "Nothing is shared here",
  "The link has been ended, or was not copied whole. Ask whoever sent it for a new one.",
);

export const BUSY_PAGE = notice(
  "This link is busy",
  "It has been opened very often from your network. Try again in a minute.",
);
