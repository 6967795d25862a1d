import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { version } from "@duckdb/node-api";
import { describe, expect, it, onTestFinished } from "vitest";
import { newId } from "../../src/base/ids.ts";
import { packagePath } from "../../src/base/package.ts";
import { loadConfig } from "../../src/config/index.ts";
import { installSpatial } from "../../src/duckdb/extensions.ts";
import { zip } from "../support/files.ts";
import { startLoopback } from "../support/loopback.ts";
import { extensionDir, lacks } from "../support/needs.ts";
import { useFolder } from "../support/sql.ts";

const folder = useFolder();
const FILE = "spatial.duckdb_extension";
const TAGS = [
  "manylinux2014_x86_64",
  "manylinux2014_aarch64",
  "macosx_11_0_x86_64",
  "macosx_11_0_arm64",
  "win_amd64",
];

/** A repository under /duckdb and a package index under /simple. */
async function mirror(answer) {
  const asked = [];
  const server = await startLoopback((request) => {
    const { pathname } = new URL(request.url);
    asked.push(pathname);
    return answer(pathname, request) ?? new Response("", { status: 404 });
  });
  onTestFinished(() => server.close());
  const env = {
    OFFLINE: "1",
    DATA_DIR: join(folder, "data"),
    DUCKDB_EXTENSION_DIR: join(folder, newId()),
    DUCKDB_EXTENSION_URL: `${server.url}/duckdb`,
    PIP_INDEX_URL: `${server.url.replace("//", "//me:p%40ss@")}/simple/`,
  };
  return { asked, env, config: loadConfig(env, folder) };
}

function signedExtension() {
  const installed = join(extensionDir, version());
  return readFileSync(join(installed, readdirSync(installed)[0], FILE));
}

describe.skipIf(lacks("spatial"))("installing the spatial extension", () => {
  it("takes it from DuckDB's repository, once", async () => {
    const { asked, config } = await mirror(
      () => new Response(gzipSync(signedExtension(), { level: 0 })),
    );
    expect((await installSpatial(config)).spatial).toBe(true);
    expect(await installSpatial(config)).toEqual({ spatial: true, detail: "" });
    expect(asked).toEqual([expect.stringMatching(`^/duckdb/${version()}/\\w+/${FILE}.gz$`)]);
  });

  it("falls back on the wheel of the same version, from an index with a login", async () => {
    const links = ["0.9.0", version().slice(1)].flatMap((release) =>
      TAGS.map(
        (tag) =>
          `<a href="../../files/duckdb_extension_spatial-${release}-py3-none-${tag}.whl#sha256=0">`,
      ),
    );
    const { asked, config } = await mirror((path, request) => {
      if (request.headers.get("authorization") !== `Basic ${btoa("me:p@ss")}`) return;
      if (path === "/simple/duckdb-extension-spatial/") return new Response(links.join("\n"));
      const files = {
        [`duckdb_extension_spatial/extensions/${version()}/${FILE}`]: signedExtension(),
      };
      return zip(files, { compress: false }).then((wheel) => new Response(wheel));
    });
    expect((await installSpatial(config)).spatial).toBe(true);
    expect(asked.at(-1)).toContain(`-${version().slice(1)}-`);
  });
});

describe("failing to install it", () => {
  it("keeps no file that DuckDB will not load, and does not ask again for a while", async () => {
    const { asked, config } = await mirror((path) =>
      path.endsWith(".gz") ? new Response(gzipSync("unsigned")) : undefined,
    );
    const { spatial, detail } = await installSpatial(config);
    expect([spatial, detail]).toEqual([
      false,
      expect.stringMatching(/refused the file.*404.*npm run setup/),
    ]);
    expect(detail).not.toMatch(/p(@|%40)ss/);
    expect(readdirSync(config.DUCKDB_EXTENSION_DIR, { recursive: true }).join()).not.toContain(
      FILE,
    );
    await installSpatial(config);
    expect(asked).toHaveLength(2);
    await installSpatial(config, { retry: true });
    expect(asked).toHaveLength(4);
  });

  it("gives up on a host that never answers, and the script still succeeds", async () => {
    const { env } = await mirror((path) =>
      path.endsWith(".gz") ? new Promise(() => {}) : undefined,
    );
    const script = ["--import", "tsx", "scripts/install-extensions.ts"];
    const { stderr } = await promisify(execFile)(process.execPath, script, {
      env,
      cwd: packagePath(""),
    });
    expect(stderr).toMatch(/not installed \(.*no answer/);
  });
});
