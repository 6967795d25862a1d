import type { Browser, Page } from "playwright-core";
import { type GeoUIApp, Refusal, refused } from "../app.ts";
import { guarded, type PageOptions, pageApp } from "./page-app.ts";

export interface BridgeOptions extends PageOptions {
  /** A Chromium started with `--remote-debugging-port`, such as `http://127.0.0.1:9222`. */
  endpoint: string;
  /** The tab with this origin is driven. If there is none, one is opened at this address. */
  appUrl: string;
  /** False hands intents to the page unchecked. Default true. */
  guard?: boolean;
}

export interface Bridge extends GeoUIApp {
  /** Lets go of the browser, which keeps running with its tabs. */
  close(): Promise<void>;
}

const CONNECT_TIMEOUT_MS = 30_000;

/** Drives a page's `window.geoui` over CDP. It connects at first use, and again after a loss. */
export function createBridge(options: BridgeOptions): Bridge {
  const { endpoint, appUrl, guard = true } = options;
  const { origin } = new URL(appUrl);
  let browser: Browser | undefined;
  let finding: Promise<Page> | undefined;

  async function connect(): Promise<Browser> {
    const { chromium } = await import("playwright-core").catch(() => {
      const advice = "Run `npm install playwright-core` where Plumbline is installed.";
      throw new Refusal("not_ready", `The GeoUI bridge needs Playwright. ${advice}`);
    });
    return chromium.connectOverCDP(endpoint, { timeout: CONNECT_TIMEOUT_MS }).catch(() => {
      // The endpoint of a hosted browser carries a token, so it is not repeated here.
      const advice = "Start one with --remote-debugging-port=9222, and check the endpoint.";
      throw new Refusal("not_ready", `No Chromium answers at the CDP endpoint. ${advice}`);
    });
  }

  async function findTab(): Promise<Page> {
    if (!browser?.isConnected()) browser = await connect();
    const tabs = browser.contexts().flatMap((context) => context.pages());
    const open =
      tabs.find((tab) => tab.url() === new URL(appUrl).href) ??
      tabs.find((tab) => URL.canParse(tab.url()) && new URL(tab.url()).origin === origin);
    if (open) return open;
    // A tab of the browser's own context outlives this connection.
    const tab = await (browser.contexts()[0] ?? browser).newPage();
    await tab.goto(appUrl, { timeout: CONNECT_TIMEOUT_MS }).catch(async () => {
      await tab.close();
      throw new Refusal("not_ready", `The browser could not open ${origin}. Is the app running?`);
    });
    return tab;
  }

  async function drive<Result>(
    use: (app: GeoUIApp) => Result | Promise<Result>,
    isRetry = false,
  ): Promise<Result> {
    // Calls made at once share one search, or each would open a tab.
    finding ??= findTab().finally(() => {
      finding = undefined;
    });
    const tab = await finding;
    const app = pageApp(tab, options);
    const outcome = use(guard ? guarded(app) : app);
    await Promise.allSettled([outcome]);
    // A tab may close under a call. Trying again is safe: rendering twice is the same as once.
    return tab.isClosed() && !isRetry ? drive(use, true) : outcome;
  }

  return {
    describe: () => drive((app) => app.describe()),
    getState: () => drive((app) => app.getState()),
    render: (intent) => drive((app) => app.render(intent)).catch(refused),
    async close() {
      await finding?.catch(() => {});
      await browser?.close();
    },
  };
}
