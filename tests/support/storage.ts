import { createHash } from "node:crypto";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { newId } from "../../src/base/ids.ts";
import { packagePath } from "../../src/base/package.ts";
import { openEmbedded } from "../../src/postgres/embedded.ts";
import { migrate } from "../../src/postgres/migrations.ts";

const { dependencies } = createRequire(import.meta.url)(packagePath("package.json"));
const format = createHash("sha256")
  .update(dependencies["@electric-sql/pglite"])
  .update(readFileSync(packagePath("src/postgres/migrations.ts")))
  .digest("hex");
const TEMPLATE = packagePath(`node_modules/.cache/pglite-${format.slice(0, 12)}`);

export const temporaryFolder = () => mkdtempSync(join(tmpdir(), "plumbline-test-"));

/** An empty embedded database takes seconds to make and a moment to copy. */
async function copyEmptyDatabase(dataDir) {
  if (!existsSync(TEMPLATE)) {
    const made = `${TEMPLATE}-${newId()}`;
    const database = await openEmbedded(made);
    await migrate(database).finally(() => database.close());
    // Postgres's two template databases are most of the files, and only CREATE DATABASE reads them.
    for (const oid of ["1", "4"]) rmSync(join(made, "postgres/base", oid), { recursive: true });
    if (existsSync(TEMPLATE)) rmSync(made, { recursive: true });
    else renameSync(made, TEMPLATE);
  }
  cpSync(join(TEMPLATE, "postgres"), join(dataDir, "postgres"), { recursive: true });
}

/** The built-in tables take seconds to make, so apps share them until the code that makes them changes. */
function shareBuiltInData(dataDir) {
  const code = packagePath("src/sources/gazetteer");
  const changed = Math.max(...readdirSync(code).map((name) => statSync(join(code, name)).mtimeMs));
  const shared = packagePath(`node_modules/.cache/built-in-${Math.round(changed)}`);
  mkdirSync(shared, { recursive: true });
  mkdirSync(join(dataDir, "cache"));
  symlinkSync(shared, join(dataDir, "cache", "built-in"), "junction");
}

async function administer(sql) {
  const client = new pg.Client(process.env.TEST_DATABASE_URL);
  await client.connect();
  await client.query(sql).finally(() => client.end());
}

/** The settings for an empty data folder and database: "embedded", "server" (TEST_DATABASE_URL) or "none". */
export async function createStorage(kind = process.env.TEST_DATABASE_URL ? "server" : "embedded") {
  const DATA_DIR = temporaryFolder();
  const removeFolder = () => rmSync(DATA_DIR, { recursive: true, force: true, maxRetries: 3 });
  shareBuiltInData(DATA_DIR);
  if (kind === "embedded") await copyEmptyDatabase(DATA_DIR);
  if (kind !== "server") return { env: { DATA_DIR }, remove: async () => removeFolder() };
  const name = `plumbline_test_${newId().toLowerCase()}`;
  await administer(`CREATE DATABASE ${name}`);
  const url = new URL(process.env.TEST_DATABASE_URL);
  url.pathname = name;
  return {
    env: { DATA_DIR, DATABASE_URL: url.href },
    async remove() {
      removeFolder();
      await administer(`DROP DATABASE ${name} WITH (FORCE)`);
    },
  };
}
