import { execFile } from "node:child_process";
import { readdir, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import axe from "axe-core";
import pRetry from "p-retry";
import { chromium } from "playwright-core";
import { packagePath } from "../../src/base/package.ts";
import { lockFolder } from "../../src/postgres/folder-lock.ts";
import { chromiumPath } from "./needs.ts";

const SOURCES = ["web", "src/wire", "src/map", "src/transcript", "src/geoui", "src/base"];
const LOOPBACK = ["127.0.0.1", "localhost", "[::1]"];

const DESKTOP = { width: 1440, height: 900 };
export const PHONE = { width: 390, height: 844 };

const changedAt = (path) =>
  stat(path).then(
    ({ mtimeMs }) => mtimeMs,
    () => 0,
  );

async function sourcesChangedAt() {
  const paths = [packagePath("vite.config.ts")];
  for (const folder of SOURCES.map((source) => packagePath(source))) {
    paths.push(...(await readdir(folder, { recursive: true })).map((file) => join(folder, file)));
  }
  return Math.max(...(await Promise.all(paths.map(changedAt))));
}

/** Builds the page if its sources are newer. Test files that run side by side take turns. */
async function buildPage() {
  const index = packagePath("dist/web/index.html");
  const lock = () => lockFolder(packagePath("node_modules/.cache/page-build"));
  const release = await pRetry(lock, { retries: 600, minTimeout: 200, factor: 1 });
  try {
    const started = new Date();
    if ((await changedAt(index)) > (await sourcesChangedAt())) return;
    // Earlier chunks stay, since another test's open page may yet ask for them.
    const command = [packagePath("node_modules/vite/bin/vite.js"), "build", "--no-emptyOutDir"];
    await promisify(execFile)(process.execPath, command, {
      cwd: packagePath(""),
      env: { ...process.env, NODE_ENV: "production" },
    });
    await utimes(index, started, started);
  } finally {
    release();
  }
}

/**
 * One Chromium for a test file. Start it before the app, since it builds the page. Call
 * `closePages` after each test: it throws if a page threw, broke the content security policy or
 * asked for anything beyond this machine.
 */
export async function startBrowser() {
  await buildPage();
  const browser = await chromium.launch({
    executablePath: chromiumPath,
    args: [
      "--use-angle=swiftshader",
      "--disable-background-networking",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    ],
  });
  const faults = [];

  /** A page with storage of its own. `options` are those of Playwright's `newContext`. */
  async function open(url, options = {}) {
    const context = await browser.newContext({
      viewport: DESKTOP,
      locale: "en-US",
      reducedMotion: "reduce",
      ...options,
    });
    context.setDefaultTimeout(45_000);
    context.on("weberror", (thrown) => faults.push(thrown.error().stack));
    await context.exposeFunction("reportViolation", (line) => faults.push(line));
    await context.addInitScript(() =>
      addEventListener(
        "securitypolicyviolation",
        ({ effectiveDirective, blockedURI, sourceFile }) =>
          reportViolation(`${effectiveDirective} blocked ${blockedURI} in ${sourceFile}`),
      ),
    );
    context.on("request", (request) => {
      const { protocol, hostname } = new URL(request.url());
      if (protocol.startsWith("http") && !LOOPBACK.includes(hostname)) {
        faults.push(`Asked for ${request.url()}`);
      }
    });
    const page = await context.newPage();
    if (url) await page.goto(url);
    return page;
  }

  async function closePages() {
    await Promise.all(browser.contexts().map((context) => context.close()));
    if (faults.length > 0) throw new Error(`Faults in the page:\n${faults.splice(0).join("\n")}`);
  }

  return { open, closePages, close: () => browser.close() };
}

/** Types a message into the chat, sends it, and waits for its turn to end. */
export async function ask(page, text) {
  const turn = await send(page, text);
  await turn.and(page.locator("[aria-busy=false]")).waitFor();
  return turn;
}

/** Like `ask`, but gives the turn as soon as it shows. */
export async function send(page, text) {
  await page.getByLabel("Message", { exact: true }).fill(text);
  const last = page.locator("[data-turn]").last();
  const before = (await last.count()) ? Number(await last.getAttribute("data-turn")) : 0;
  await page.getByRole("button", { name: "Send", exact: true }).click();
  const turn = page.locator(`[data-turn="${before + 1}"]`);
  await turn.waitFor();
  return turn;
}

/** What axe finds serious or critical, a line each. */
export async function accessibilityFaults(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}
