import { z } from "zod";
import { parseJson } from "../../base/json.ts";
import type { Log } from "../../base/log.ts";
import { messageOf } from "../../base/problem.ts";
import type { McpServerConfig } from "../../config/file.ts";
import type { Config } from "../../config/index.ts";
import { fillVariables } from "../../config/variables.ts";
import { request } from "../../outbound/request.ts";
import { isLoginHeader, isSecretName } from "../../tools/secrets.ts";

/** An outside server, ready to be connected to. */
export interface Server {
  name: string;
  address: McpServerConfig;
  /** Values that must not come back in a result or a log line. */
  secrets: string[];
  credentialHeaders: string[];
}

const DIRECTORY_SECONDS = 60;

const directorySchema = z.object({
  connections: z.record(z.string(), z.object({ url: z.string() })),
  toolsets: z
    .array(z.object({ name: z.string(), credential_headers: z.array(z.string()).default([]) }))
    .default([]),
});

/** Fills in `${NAME}` and `${NAME:-default}`. A server that needs an unset one is left out. */
export function declaredServers(
  declared: Record<string, McpServerConfig>,
  { environment }: Config,
  log: Log,
): Server[] {
  return Object.entries(declared).flatMap(([name, written]) => {
    const unset = new Set<string>();
    const secrets: string[] = [];
    const fill = (given: string) => {
      const { text, variables } = fillVariables(given, environment);
      for (const { name: variable, value } of variables) {
        if (value === undefined) unset.add(variable);
        else if (isSecretName(variable) || /KEY$/i.test(variable)) secrets.push(value);
      }
      return text;
    };
    const fillAll = (texts: Record<string, string>) =>
      Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, fill(text)]));

    const address =
      "url" in written
        ? { ...written, url: fill(written.url), headers: fillAll(written.headers) }
        : {
            ...written,
            command: fill(written.command),
            args: written.args.map(fill),
            env: fillAll(written.env),
          };
    if (unset.size > 0) {
      log.warn(`The MCP server ${name} is skipped: set ${[...unset].join(" and ")}.`);
      return [];
    }
    for (const [key, value] of Object.entries("url" in address ? address.headers : address.env))
      if (isSecretName(key)) secrets.push(value);
    return [{ name, address, secrets, credentialHeaders: [] }];
  });
}

/** The servers in the directory at `MCP_URL`; none, with a warning, if it cannot be read. */
export async function listedServers({ MCP_URL }: Config, log: Log): Promise<Server[]> {
  if (!MCP_URL) return [];
  const server = (name: string, url: string, credentialHeaders: string[] = []): Server => ({
    name,
    address: { url: new URL(url, MCP_URL).href, headers: {}, timeout: DIRECTORY_SECONDS },
    secrets: [],
    credentialHeaders: credentialHeaders.filter((header) => !isLoginHeader(header)),
  });
  if (MCP_URL.endsWith("/mcp")) return [server("outside", MCP_URL)];
  try {
    const headers = { accept: "application/json" };
    const { status, body } = await request(MCP_URL, { headers, timeoutMs: 10_000, retries: 0 });
    const { data } = directorySchema.safeParse(parseJson(body.toString()));
    if (!data) throw new Error(`it answered ${status} with no {connections: {name: {url}}}.`);
    return Object.entries(data.connections).map(([name, { url }]) =>
      server(name, url, data.toolsets.find((toolset) => toolset.name === name)?.credential_headers),
    );
  } catch (error) {
    log.warn(`MCP_URL is skipped: ${messageOf(error)}`);
    return [];
  }
}
