import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { ConfigFile } from "../config/file.ts";
import type { Toolset } from "./tool.ts";

/** The toolsets that the config names: each is a module's default export. */
export function loadOwnToolsets({ toolsets, folder }: ConfigFile): Promise<Toolset[]> {
  return Promise.all(
    toolsets.map(async (path) => (await import(pathToFileURL(resolve(folder, path)).href)).default),
  );
}
