/** Writes docs/tools.md from the tools' declarations. */
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createApp } from "../src/app.ts";
import { packagePath } from "../src/base/package.ts";
import { loadConfig } from "../src/config/index.ts";
import { toolReference } from "./tool-markdown.ts";

const folder = await mkdtemp(join(tmpdir(), "plumbline-"));
const app = await createApp(loadConfig({ OFFLINE: "1" }, folder));
try {
  await writeFile(packagePath("docs/tools.md"), toolReference(app.services));
} finally {
  await app.close();
  await rm(folder, { recursive: true });
}
