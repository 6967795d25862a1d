import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parseEnv } from "node:util";
import type { z } from "zod";
import { Problem } from "../base/problem.ts";
import { type ConfigFile, readConfigFile } from "./file.ts";
import { PUBLIC_SERVICES, proxiesSchema, type Settings, settingsSchema } from "./settings.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

export type Proxies = z.output<typeof proxiesSchema>;

/** Settings under their own names. A service's address is undefined when `OFFLINE` withholds it. */
export interface Config extends Settings {
  DUCKDB_EXTENSION_DIR: string;
  /** Anything under here can be deleted at any time. */
  cacheDir: string;
  file: ConfigFile;
  /** For `${NAME}` in the config file, and for child processes. */
  environment: Environment;
}

/** The process's environment over the working folder's `.env`. The only reader of either. */
export function readEnvironment(): Environment {
  const fromFile = existsSync(".env") ? parseEnv(readFileSync(".env", "utf8")) : {};
  const environment = { ...withoutEmpty(fromFile), ...withoutEmpty(process.env) };
  // LangChain reads its tracing variables from the process itself.
  for (const [name, value] of Object.entries(environment)) {
    if (/^LANG(CHAIN|SMITH)_/.test(name)) process.env[name] = value;
  }
  return environment;
}

/** Throws a one-line Problem that names the first wrong setting. */
export function loadConfig(given: Environment, workingFolder = process.cwd()): Config {
  const environment = withoutEmpty(given);
  const settings = readSettings(settingsSchema, environment);
  const dataDir = resolve(workingFolder, settings.DATA_DIR);
  const userCache = environment.XDG_CACHE_HOME ?? join(homedir(), ".cache");
  return {
    ...(settings.OFFLINE ? {} : PUBLIC_SERVICES),
    ...settings,
    DATA_DIR: dataDir,
    DUCKDB_EXTENSION_DIR: resolve(
      workingFolder,
      settings.DUCKDB_EXTENSION_DIR ?? join(userCache, "plumbline", "duckdb-extensions"),
    ),
    cacheDir: join(dataDir, "cache"),
    file: readConfigFile(settings.CONFIG_FILE, workingFolder),
    environment,
  };
}

/** Apart from the rest, as a command that only calls another server needs no other setting. */
export function loadProxies(given: Environment): Proxies {
  return readSettings(proxiesSchema, withoutEmpty(given));
}

function readSettings<Read>(schema: z.ZodType<Read>, environment: Environment): Read {
  const parsed = schema.safeParse({
    DATABASE_URL: environment.MCP_AGENT_CHECKPOINT,
    GEMINI_API_KEY: environment.GOOGLE_API_KEY,
    HTTP_PROXY: environment.http_proxy,
    HTTPS_PROXY: environment.https_proxy,
    NO_PROXY: environment.no_proxy,
    ...environment,
  });
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const name = String(issue?.path[0]);
  throw new Problem("invalid_setting", `${name} is not valid. It accepts ${issue?.message}.`);
}

export function hasLogins(config: Config): boolean {
  return Boolean(config.AUTH_USERS || config.AUTH_HEADER);
}

function withoutEmpty(environment: object): Environment {
  return Object.fromEntries(Object.entries(environment).filter(([, value]) => value?.trim()));
}
