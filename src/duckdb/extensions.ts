import { mkdir, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { writeAtomically } from "../base/files.ts";
import { messageOf, Problem } from "../base/problem.ts";
import { eitherSignal } from "../base/waiting.ts";
import type { Config } from "../config/index.ts";

const FILE = "spatial.duckdb_extension";
const WHEEL_PROJECT = "duckdb-extension-spatial";
/** For an answer to begin, and then for the whole of it. */
const ANSWER_MS = 4000;
const DOWNLOAD_MS = 300_000;
const REMEMBER_FAILURE_MS = 6 * 3600_000;

/** DuckDB's name for a platform, and how a wheel's file name spells it. */
const WHEEL_PLATFORMS: Record<string, RegExp> = {
  linux_amd64: /manylinux.*x86_64/,
  linux_arm64: /manylinux.*aarch64/,
  osx_amd64: /macosx.*x86_64/,
  osx_arm64: /macosx.*arm64/,
  windows_amd64: /win_amd64/,
};

interface Build {
  /** Such as `v1.5.5`. An extension loads into that version only. */
  version: string;
  platform: string;
}

export interface Installation {
  spatial: boolean;
  /** One line for a person; empty when the extension was there already. */
  detail: string;
}

export interface InstallOptions {
  /** Try even if the last attempt failed a short while ago. */
  retry?: boolean;
  /** Called before each download begins. */
  onAttempt?(host: string): void;
}

export const SPATIAL_ADVICE =
  "Run `npm run setup` with a network, or put the extension in DUCKDB_EXTENSION_DIR by hand, then restart.";

export function needsSpatial(what: string): Problem {
  const detail = `${what} needs DuckDB's spatial extension, which is not installed. ${SPATIAL_ADVICE}`;
  return new Problem("needs_spatial", detail, { status: 501 });
}

/**
 * Fetches the spatial extension from DuckDB's repository, or else takes the same file from its
 * Python wheel. Either way DuckDB checks the signature on loading. Never throws for want of a network.
 */
export async function installSpatial(
  config: Config,
  { retry = false, onAttempt }: InstallOptions = {},
): Promise<Installation> {
  if (await loads(config)) return { spatial: true, detail: "" };
  const build = await thisBuild();
  const folder = join(config.DUCKDB_EXTENSION_DIR, build.version, build.platform);
  const failedMarker = join(folder, "spatial.failed");
  const absent = (why: string) => ({
    spatial: false,
    detail: `DuckDB's spatial extension is not installed (${why}). ${SPATIAL_ADVICE}`,
  });
  const failedAt = (await stat(failedMarker).catch(() => undefined))?.mtimeMs ?? 0;
  if (!retry && Date.now() - failedAt < REMEMBER_FAILURE_MS) return absent("a recent try failed");

  const faults: string[] = [];
  for (const [address, fetchFrom] of [
    [config.DUCKDB_EXTENSION_URL, fromRepository],
    [config.PIP_INDEX_URL, fromWheel],
  ] as const) {
    if (!address) continue;
    const { host } = new URL(address);
    onAttempt?.(host);
    try {
      const extension = await fetchFrom(address, build);
      await writeAtomically(join(folder, FILE), (path) => writeFile(path, extension));
      if (await loads(config))
        return { spatial: true, detail: "Installed DuckDB's spatial extension." };
      await rm(join(folder, FILE));
      faults.push(`${host}: DuckDB refused the file`);
    } catch (error) {
      faults.push(`${host}: ${messageOf(error)}`);
    }
  }
  if (faults.length === 0) return absent("OFFLINE is set");
  await mkdir(folder, { recursive: true });
  await writeFile(failedMarker, faults.join("\n"));
  return absent(faults.join("; "));
}

async function loads(config: Config): Promise<boolean> {
  const { createInstance } = await import("./instance.ts");
  const { instance, spatial } = await createInstance(config);
  instance.closeSync();
  return spatial;
}

async function thisBuild(): Promise<Build> {
  const { DuckDBInstance } = await import("@duckdb/node-api");
  const instance = await DuckDBInstance.create();
  const connection = await instance.connect();
  const reader = await connection.runAndReadAll(
    "SELECT version(), platform FROM pragma_platform()",
  );
  const [version, platform] = reader.getRows().flat();
  connection.closeSync();
  instance.closeSync();
  return { version: String(version), platform: String(platform) };
}

async function fromRepository(address: string, { version, platform }: Build): Promise<Uint8Array> {
  const { body } = await download(new URL(`${address}/${version}/${platform}/${FILE}.gz`));
  return promisify(gunzip)(body);
}

async function fromWheel(index: string, { version, platform }: Build): Promise<Uint8Array> {
  const listing = await download(new URL(`${index}/${WHEEL_PROJECT}/`));
  const wheel = [...listing.body.toString().matchAll(/href="([^"]+)"/g)]
    .map(([, href = ""]) => new URL(href.replaceAll("&amp;", "&"), listing.url))
    .find(({ pathname }) => {
      const name = pathname.split("/").at(-1) ?? "";
      return name.split("-")[1] === version.slice(1) && WHEEL_PLATFORMS[platform]?.test(name);
    });
  if (!wheel) throw new Error(`no wheel for ${version} on ${platform}`);
  const { fromBufferPromise } = await import("yauzl");
  const zip = await fromBufferPromise((await download(wheel)).body);
  for await (const entry of zip.eachEntry()) {
    if (entry.fileName.endsWith(FILE)) return buffer(await zip.openReadStreamPromise(entry));
  }
  throw new Error("the wheel holds no extension");
}

/** A company's index often has a login in its address, which `fetch` takes only as a header. */
async function download(address: URL): Promise<{ url: URL; body: Buffer }> {
  const { username, password } = address;
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(new Error("no answer")), ANSWER_MS);
  const response = await fetch(address.origin + address.pathname + address.search, {
    headers: { accept: "text/html, */*", ...(username && { authorization: `Basic ${login}` }) },
    signal: eitherSignal(silence.signal, AbortSignal.timeout(DOWNLOAD_MS)),
  }).finally(() => clearTimeout(timer));
  if (!response.ok) throw new Error(`status ${response.status}`);
  const url = new URL(response.url);
  if (url.origin === address.origin) Object.assign(url, { username, password });
  return { url, body: Buffer.from(await response.arrayBuffer()) };
}
