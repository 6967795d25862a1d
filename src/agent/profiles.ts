import { readPrompt } from "../base/package.ts";
import { Problem } from "../base/problem.ts";
import { builtInToolsets } from "../toolsets/index.ts";
import { loadOwnToolsets } from "../toolsets/own.ts";
import type { ToolServices } from "../toolsets/services.ts";
import { Toolbox } from "../toolsets/toolbox.ts";

/** What sets one agent apart from another. */
export interface Profile {
  system: string;
  toolbox: Toolbox;
  /** `provider:model`, in place of the server's. */
  model?: string;
}

export interface Profiles {
  /** Every toolset but those that belong to one agent. */
  toolbox: Toolbox;
  /** A named agent from the config, or with no name the default one. */
  get(name: string | null | undefined): Profile;
  close(): Promise<void>;
}

export async function loadProfiles(services: ToolServices): Promise<Profiles> {
  const toolbox = new Toolbox([
    ...builtInToolsets(services),
    ...(await loadOwnToolsets(services.config.file)),
  ]);
  const standard = { system: readPrompt("system"), toolbox };
  return {
    toolbox,
    get(name) {
      if (!name) return standard;
      throw new Problem("unknown_agent", `There is no agent ${JSON.stringify(name)}.`);
    },
    close: () => toolbox.close(),
  };
}
