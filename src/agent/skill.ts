import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { glob } from "tinyglobby";
import { z } from "zod";
import { Problem } from "../base/problem.ts";
import { cut } from "../base/text.ts";
import { defineTool, type Toolset } from "../tools/tool.ts";

const FRONT_MATTER = /^---\r?\n[\s\S]*?\r?\n---\r?\n/;
const PART_CHARACTERS = 5000;

export interface Skill {
  prompt: string;
  /** Has `read_reference`, if the skill has references. */
  toolsets: Toolset[];
}

/** A folder whose `SKILL.md` is a prompt, and whose `references/` the agent reads as it needs. */
export async function loadSkill(folder: string): Promise<Skill> {
  const text = await readFile(join(folder, "SKILL.md"), "utf8");
  const references = join(folder, "references");
  const names = (await glob("**/*", { cwd: references })).sort();
  return {
    prompt: text.trimStart().replace(FRONT_MATTER, "").trim(),
    toolsets: names.length > 0 ? [referenceToolset(references, names)] : [],
  };
}

function referenceToolset(folder: string, names: string[]): Toolset {
  const listed = cut(names.join(", "), 1500);
  const readReference = defineTool({
    name: "read_reference",
    description: `Read one of your reference files: ${listed}`,
    input: z.object({
      name: z.string(),
      part: z.number().int().min(1).default(1).describe("For a long file"),
    }),
    async run({ name, part }) {
      // Only a listed file is opened, so no path leads out of the folder.
      const asked = name.replace(/^(\.\/)?references\//, "").toLowerCase();
      const file = names.find((known) => [asked, `${asked}.md`].includes(known.toLowerCase()));
      if (!file) throw new Problem("not_found", `There is no such reference. There are: ${listed}`);
      const text = await readFile(join(folder, file), "utf8");
      const parts = Math.max(Math.ceil(text.length / PART_CHARACTERS), 1);
      if (part > parts) throw new Problem("not_found", `${file} ends with part ${parts}.`);
      const shown = text.slice((part - 1) * PART_CHARACTERS, part * PART_CHARACTERS);
      return { message: parts > 1 ? `${shown}\n(part ${part} of ${parts})` : shown };
    },
  });
  return { name: "skill", description: "The agent's reference files.", tools: [readReference] };
}
