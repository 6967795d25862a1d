import type { Page } from "playwright-core";
import { z } from "zod";
import { acceptIntent } from "../accept.ts";
import { type GeoUIApp, Refusal, type RenderResult, refused } from "../app.ts";
import type { Extension, ExtensionEntry } from "../extension.ts";
import type { GeoUIBridge } from "../page/registry.ts";
import { STANDARD_EXTENSIONS } from "../standard.ts";

export interface PageOptions {
  /** How long to wait for `window.geoui`, as after a reload. Default 15,000. */
  timeoutMs?: number;
}

/** A page's `window.geoui` just as it answers, which is what a conformance run must see. */
export function pageApp(page: Page, { timeoutMs = 15_000 }: PageOptions = {}): GeoUIApp {
  async function call<Result, Input>(
    use: (geoui: GeoUIBridge, input: Input) => Result | Promise<Result>,
    input: Input,
  ): Promise<Result> {
    const geoui = await page
      // Polled by a timer, because a tab in the background gets no animation frames.
      .waitForFunction(() => window.geoui?.ready && window.geoui, null, {
        timeout: timeoutMs,
        polling: 50,
      })
      .catch(() => {
        throw new Refusal(
          "not_ready",
          `${new URL(page.url()).origin} has no window.geoui that is ready.`,
        );
      });
    try {
      return await geoui.evaluate(use as (geoui: unknown, input: unknown) => Result, input);
    } finally {
      await geoui.dispose();
    }
  }

  return {
    describe: () => call((geoui) => geoui.describe(), null),
    getState: () => call((geoui) => geoui.getState(), null),
    render: (intent) => call((geoui, sent) => geoui.render(sent), intent).catch(refused),
  };
}

/** Adds the URIs and checks each intent before the app sees it, for apps that check little. */
export function guarded(app: GeoUIApp): GeoUIApp {
  async function render(input: unknown): Promise<RenderResult> {
    const { extensions } = await app.describe();
    return app.render(acceptIntent(input, { extensions: extensions.map(definitionOf) }));
  }
  return { ...app, render: (input) => render(input).catch(refused) };
}

/** Of an extension that is the app's own, or another version, only the keys can be checked. */
function definitionOf({ name, uri, scope, summary, keys }: ExtensionEntry): Extension {
  const standard = STANDARD_EXTENSIONS.find(
    (extension) =>
      extension.name === name && [extension.uri, ...(extension.aliases ?? [])].includes(uri),
  );
  if (standard) return { ...standard, uri };
  const shape = keys.map((key) => [key.slice(name.length + 1), z.unknown().optional()]);
  return { name, uri, scope, summary, fields: z.object(Object.fromEntries(shape)) };
}
