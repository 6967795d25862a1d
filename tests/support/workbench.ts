import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { useApp } from "./app.ts";
import { startBrowser } from "./browser.ts";
import { DEPOTS } from "./files.ts";
import { startScriptedModel } from "./scripted-model.ts";

/**
 * One browser, scripted model and app for a test file. `settings` gets the model and gives the
 * app's settings; by default the model is the server's.
 */
export function useWorkbench(settings = (model) => model.env) {
  let browser;
  let model;
  beforeAll(async () => {
    [browser, model] = await Promise.all([startBrowser(), startScriptedModel()]);
  }, 240_000);
  const app = useApp(() => settings(model));
  afterEach(async () => {
    const faults = [...model.faults];
    model.reset();
    await browser.closePages();
    expect(faults).toEqual([]);
  });
  afterAll(() => Promise.all([browser?.close(), model?.close()]));

  return {
    app,
    /** A new thread that holds DEPOTS as `depots`. */
    async withDepots() {
      const thread = app.thread();
      await thread.upload("depots.csv", DEPOTS);
      return thread;
    },
    model: new Proxy({}, { get: (_target, name) => model[name] }),
    /**
     * The page of a thread, or of a new one. `before(page)` runs ahead of its first request.
     * Drawing a map with no GPU takes seconds, so its code arrives only `withMap`.
     */
    async open(thread, { before, withMap, ...options } = {}) {
      const page = await browser.open("", { viewport: { width: 1200, height: 760 }, ...options });
      if (!withMap) await page.route("**/assets/thread-map-*.js", () => {});
      await before?.(page);
      await page.goto(thread ? `${app.url}/t/${thread.id}` : app.url);
      return page;
    },
  };
}

export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const messageBox = (page) => page.getByRole("textbox", { name: "Message", exact: true });
export const panelOf = (page) => page.getByRole("region", { name: "Result" });
export const threadIdOf = (page) => page.url().split("/t/")[1];

/** Waits until the elements that a locator finds have these texts. */
export const expectTexts = (locator, texts) =>
  expect.poll(() => locator.allTextContents()).toEqual(texts);

/** The cells of one column of the open table, counted from 1 after the row's number. */
export const columnOf = (page, index) =>
  panelOf(page).locator(`tbody tr td:nth-child(${index + 1})`);

/** A promise, and the function that settles it. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

/** Presses a control, and gives the path of the file that it saves. */
export async function saved(page, control) {
  const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return download.path();
}
