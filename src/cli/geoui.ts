import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { Command } from "commander";
import { messageOf, Problem } from "../base/problem.ts";
import type { GeoUIApp } from "../geoui/app.ts";

interface ConformanceFlags {
  cdp?: string;
  layers?: string[];
  json?: boolean;
}

type Target = GeoUIApp & { close?(): unknown };

export function geouiCommand(): Command {
  const geoui = new Command("geoui").description("Work with GeoUI adapters and pages");
  geoui
    .command("conformance")
    .description("Check that an adapter or a page keeps the GeoUI Intent Protocol")
    .argument(
      "<target>",
      "a page's address, a module whose default export is an adapter, or `worldview`",
    )
    .option("--cdp <endpoint>", "the Chromium to open a page in (default: PLAYWRIGHT_CDP_ENDPOINT)")
    .option("--layers <ids...>", "two layers to test with (default: the catalogue's first two)")
    .option("--json", "print the report as JSON")
    .action(runConformance);
  return geoui;
}

async function runConformance(target: string, flags: ConformanceFlags): Promise<void> {
  const { checkConformance } = await import("../geoui/conformance/index.ts");
  const app = await open(target, flags);
  try {
    const report = await checkConformance(app, flags).catch((cause) => {
      throw new Problem("not_ready", messageOf(cause), { cause });
    });
    const lines = report.checks.map(({ name, fault }) =>
      fault ? `FAIL  ${name}\n      ${fault}` : `ok    ${name}`,
    );
    console.log(flags.json ? JSON.stringify(report, null, 2) : lines.join("\n"));
    if (!report.passed) process.exitCode = 1;
  } finally {
    await app.close?.();
  }
}

async function open(target: string, { cdp }: ConformanceFlags): Promise<Target> {
  if (target === "worldview") {
    return (await import("../geoui/worldview/index.ts")).createWorldviewAdapter();
  }
  if (/^https?:\/\//.test(target)) {
    const { loadConfig, readEnvironment } = await import("../config/index.ts");
    const endpoint = cdp ?? loadConfig(readEnvironment()).PLAYWRIGHT_CDP_ENDPOINT;
    if (!endpoint) {
      throw new Problem(
        "no_browser",
        "A page needs a browser. Start Chromium with --remote-debugging-port=9222, and add --cdp http://127.0.0.1:9222.",
      );
    }
    const { createBridge } = await import("../geoui/bridge/index.ts");
    return createBridge({ endpoint, appUrl: target, guard: false });
  }
  const { default: exported } = await import(pathToFileURL(resolve(target)).href).catch((cause) => {
    throw new Problem("not_found", `${target} could not be loaded: ${messageOf(cause)}`, { cause });
  });
  const app = typeof exported === "function" ? await exported() : exported;
  if (["describe", "getState", "render"].every((name) => typeof app?.[name] === "function"))
    return app;
  throw new Problem(
    "invalid_adapter",
    `${target} must export by default an object with describe, getState and render, or a function that returns one.`,
  );
}
