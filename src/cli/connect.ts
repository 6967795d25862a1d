import { Command, InvalidArgumentError } from "commander";
import pRetry from "p-retry";
import type { App } from "../app.ts";
import { isRecord, parseJson } from "../base/json.ts";
import { codeOf, Problem } from "../base/problem.ts";
import { type Config, loadConfig, readEnvironment } from "../config/index.ts";
import { unreachable } from "../outbound/request.ts";
import { findAddress, leaveAddress } from "./address.ts";

export interface ClientOptions {
  url?: string;
  header: Record<string, string>;
  json?: boolean;
  /** Others may use a server that this command starts. For a brief command, they wait instead. */
  lasting?: boolean;
}

/** A server that a command talks to, whether another process's or its own. */
export interface Server {
  /** Undefined for one that `--url` named. */
  config?: Config;
  /** With no path, asks for `--url` itself. */
  fetch(path: string, init?: RequestInit): Promise<Response>;
  close(): Promise<void>;
}

/** A command that takes `--url` and `--header`. */
export function clientCommand(name: string, urlMeans: string): Command {
  return new Command(name)
    .option("--url <url>", urlMeans, readUrl)
    .option("-H, --header <header>", 'sent with each request, as "Name: value"', addHeader, {});
}

function readUrl(text: string): string {
  if (/^https?:\/\//.test(text) && URL.canParse(text)) return text;
  throw new InvalidArgumentError("Give an http:// or https:// address.");
}

function addHeader(text: string, headers: Record<string, string>): Record<string, string> {
  const [, name, value = ""] = text.match(/^([\w-]+):\s*(.*)$/) ?? [];
  if (name) return { ...headers, [name.toLowerCase()]: value };
  throw new InvalidArgumentError('Write it as "Name: value".');
}

export async function withServer<Result>(
  { url, header, lasting = false }: ClientOptions,
  work: (server: Server) => Promise<Result>,
): Promise<Result> {
  const server = url ? remoteServer(url, header) : await localServer(header, lasting);
  try {
    return await work(server);
  } finally {
    await server.close();
  }
}

/** The reply, or the server's own Problem thrown. */
export async function succeed(server: Server, path: string, init?: RequestInit): Promise<Response> {
  const response = await server.fetch(path, init);
  if (response.ok) return response;
  const body = parseJson(await response.text());
  if (!isRecord(body)) throw new Problem("request_failed", `${path} answered ${response.status}.`);
  throw new Problem(String(body.error), [body.detail, body.fix_hint].filter(Boolean).join(" "));
}

function remoteServer(url: string, headers: Record<string, string>): Server {
  return {
    fetch: (path, init) => send(path ? url.replace(/\/+$/, "") + path : url, headers, init),
    close: async () => {},
  };
}

/** The process that has the data folder open, or else this one. It signs in as the first user. */
async function localServer(given: Record<string, string>, lasting: boolean): Promise<Server> {
  const config = loadConfig({ LOG_LEVEL: "warn", ...readEnvironment() });
  const user = config.AUTH_USERS?.split(",")[0]?.trim();
  const login = user && { authorization: `Basic ${Buffer.from(user).toString("base64")}` };
  const headers = { ...login, ...given };
  let app: App | undefined;

  async function start(): Promise<string> {
    const { installSpatial } = await import("../duckdb/extensions.ts");
    await installSpatial(config);
    app = await (await import("../app.ts")).createApp(config);
    const url = await app.listen("127.0.0.1", 0);
    if (lasting) await leaveAddress(config, url);
    return url;
  }
  // A process with the folder open and no address is either starting or about to finish.
  const locate = () =>
    pRetry(async () => (await findAddress(config)) ?? start(), {
      shouldRetry: ({ error }) => error instanceof Problem && error.kind === "data_dir_in_use",
      retries: 60,
      factor: 1,
      minTimeout: 500,
    });

  let address = locate();
  await address;
  return {
    config,
    async fetch(path, init) {
      const tried = address;
      return send((await tried) + path, headers, init).catch(async (error) => {
        if (codeOf(error) !== "ECONNREFUSED") throw error;
        // The other process has stopped. Whoever has the folder now has the same data.
        if (address === tried) address = locate();
        return send((await address) + path, headers, init);
      });
    },
    close: async () => app?.close(),
  };
}

function send(url: string, own: Record<string, string>, init: RequestInit = {}): Promise<Response> {
  const headers = { ...Object.fromEntries(new Headers(init.headers)), ...own };
  return fetch(url, { ...init, headers }).catch((error) => {
    throw init.signal?.aborted ? error : unreachable(url, error);
  });
}
