import { existsSync } from "node:fs";
import { mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { writeAtomically } from "../base/files.ts";
import { packagePath } from "../base/package.ts";
import { Problem } from "../base/problem.ts";
import { readConfigFile } from "../config/file.ts";
import { readEnvironment } from "../config/index.ts";
import { RESERVED_NAMES, TOOLSET_NAME } from "../tools/names.ts";
import { print, printJson } from "./terminal.ts";

/** What the template is called, and the mark on its lines that only a view needs. */
const PLACEHOLDER = /example(?=([_-]?))/g;
const VIEW_LINE = /^(.*) \/\/ with-ui\n/gm;

export function toolsetCommand(): Command {
  const toolset = new Command("toolset").description("Work on toolsets of your own");
  toolset
    .command("new")
    .description("Write a working toolset with a test, and add it to the config")
    .argument("<name>", "letters, digits, _ and -", readName)
    .option("--with-ui", "give it a view of its own")
    .option("--json", "machine-readable output")
    .action(async (name: string, { withUi = false, json = false }) => {
      const files = (await writeToolset(name, withUi)).map((file) => relative(".", file));
      if (json) return printJson({ files });
      print(`Wrote ${files.join(", ")}.`);
      print(`Try it:  plumbline call ${toolPrefix(name)}_circle_areas radii_km=[1,2]`);
      print(`Test it: node --test ${files[1]}`);
      print("A server that is running must be restarted to load it.");
    });
  return toolset;
}

function readName(name: string): string {
  if (TOOLSET_NAME.test(name) && !RESERVED_NAMES.includes(name)) return name;
  throw new InvalidArgumentError(
    `Use up to 48 letters, digits, _ and -, and none of: ${RESERVED_NAMES.join(", ")}.`,
  );
}

function toolPrefix(name: string): string {
  return name.replace(/[_-]+/g, "_");
}

async function writeToolset(name: string, withUi: boolean): Promise<string[]> {
  const configPath = resolve(readEnvironment().CONFIG_FILE ?? "plumbline.json");
  const listed = existsSync(configPath) ? readConfigFile(configPath, ".").toolsets : [];
  const written = existsSync(configPath) ? JSON.parse(await readFile(configPath, "utf8")) : {};
  const folder = join(dirname(configPath), "toolsets", name);
  const { BUILT_IN_NAMES } = await import("../toolsets/index.ts");
  if (existsSync(folder) || BUILT_IN_NAMES.has(name))
    throw new Problem("name_taken", `There is already a toolset ${name}. Choose another name.`);

  await mkdir(join(folder, "node_modules"), { recursive: true });
  // The server needs no such link, but the test and an editor do.
  await symlink(packagePath(""), join(folder, "node_modules", "plumbline"), "junction");
  const files = ["index.mjs", "index.test.mjs", ...(withUi ? ["view.html"] : [])];
  for (const file of files) {
    const text = (await readFile(packagePath(`templates/toolset/${file}`), "utf8"))
      .replace(VIEW_LINE, withUi ? "$1\n" : "")
      .replace(PLACEHOLDER, (_, next) => (next === "_" ? toolPrefix(name) : name));
    await writeFile(join(folder, file), text);
  }
  const config = {
    ...written,
    toolsets: [...new Set([...listed, `./toolsets/${name}/index.mjs`])],
  };
  await writeAtomically(configPath, (path) =>
    writeFile(path, `${JSON.stringify(config, null, 2)}\n`),
  );
  return [...files.map((file) => join(folder, file)), configPath];
}
