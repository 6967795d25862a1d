// Writes docs/settings.md from the declarations. A test fails when the page is out of date.
import { writeFileSync } from "node:fs";
import { packagePath } from "../src/base/package.ts";
import { SETTINGS } from "../src/config/settings.ts";

export function settingsReference(): string {
  const sections = Object.entries(SETTINGS).map(([section, settings]) => {
    const rows = Object.entries(settings).map(([name, schema]) => {
      const fallback = String(schema.parse(undefined) ?? "").replace(/^false$/, "0");
      return `| \`${name}\` | ${fallback && `\`${fallback}\``} | ${schema.description} |`;
    });
    return [
      `## ${section}`,
      "",
      "| Setting | Default | Meaning |",
      "| --- | --- | --- |",
      ...rows,
    ].join("\n");
  });
  const introduction = `# Settings

Settings come from the environment, then from \`.env\` in the working folder. An empty value counts as
unset. A wrong one stops start-up with a line that names it. Lists are separated by commas or spaces.
An outside service's address defaults to the public service, unless \`OFFLINE=1\`.`;
  return `${[introduction, ...sections].join("\n\n")}\n`;
}

if (process.argv[1] === import.meta.filename)
  writeFileSync(packagePath("docs/settings.md"), settingsReference());
