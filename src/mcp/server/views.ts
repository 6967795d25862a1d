import { z } from "zod";
import { readBuiltPage } from "../../base/package.ts";
import { Problem } from "../../base/problem.ts";
import type { Config } from "../../config/index.ts";
import { isOutside } from "../../tools/outside.ts";
import type { Toolset } from "../../tools/tool.ts";
import { isBuiltInView } from "../../wire/views.ts";

export const VIEW_MEDIA_TYPE = "text/html;profile=mcp-app";

/** Anything but a plain origin could add a directive of its own to a policy. */
const origins = z
  .array(z.unknown())
  .catch([])
  .transform((listed) =>
    listed
      .map(String)
      .filter((origin) => /^(https?|wss):\/\/(\*\.)?[\w.-]+(:\d+)?\/?$/.test(origin)),
  );

const cspSchema = z
  .object({ connectDomains: origins, resourceDomains: origins })
  .catch({ connectDomains: [], resourceDomains: [] });

export interface View {
  html: string;
  /** The origins that it may reach. */
  csp: z.output<typeof cspSchema>;
}

export function viewNames({ tools, views = {} }: Toolset): string[] {
  return [...new Set([...tools.flatMap(({ view }) => view ?? []), ...Object.keys(views)])];
}

/** A toolset's own view of that name, or else the built-in one that its tools name. */
export async function readView(
  toolsets: readonly Toolset[],
  asked: { toolset: string; view: string },
  config: Config,
): Promise<View> {
  const toolset = toolsets.find(({ name }) => name === asked.toolset);
  if (!toolset || !viewNames(toolset).includes(asked.view)) {
    const detail = `There is no view ${asked.toolset}/${asked.view}.`;
    throw new Problem("not_found", detail, { status: 404 });
  }
  if (isOutside(toolset)) {
    const { html, csp } = await toolset.readView(asked.view);
    return { html, csp: cspSchema.parse(csp) };
  }
  const own = toolset.views?.[asked.view];
  if (own || !isBuiltInView(asked.view))
    return { html: (await own?.()) ?? "", csp: cspSchema.parse(undefined) };
  const basemap = asked.view === "map" ? config.BASEMAP_STYLE_URL : undefined;
  const hosts = basemap ? [new URL(basemap).origin] : [];
  return {
    html: await readBuiltPage(asked.view),
    csp: { connectDomains: hosts, resourceDomains: hosts },
  };
}

/** An origin of its own, even when opened by itself, and no network but what it declared. */
export function sandboxPolicy({ csp }: View): string {
  const resources = csp.resourceDomains.join(" ");
  return [
    "sandbox allow-scripts",
    "default-src 'none'",
    `script-src 'unsafe-inline' blob: ${resources}`,
    `style-src 'unsafe-inline' ${resources}`,
    ...["img", "font", "media"].map((kind) => `${kind}-src data: blob: ${resources}`),
    `connect-src data: blob: ${csp.connectDomains.join(" ")}`,
    "worker-src blob:",
    "base-uri 'none'",
    "form-action 'none'",
  ]
    .map((directive) => directive.trim())
    .join("; ");
}
