import { resolve } from "node:path";
import { messageOf, Problem } from "../base/problem.ts";
import type { AgentConfig } from "../config/file.ts";
import type { ConnectServers, Outside } from "../tools/outside.ts";
import { loadOwnToolsets } from "../tools/own-toolsets.ts";
import type { ToolServices } from "../tools/services.ts";
import type { Toolset } from "../tools/tool.ts";
import { Toolbox } from "../tools/toolbox.ts";
import { builtInToolsets } from "../toolsets/index.ts";
import { SESSION_TOOLSET } from "../toolsets/session/index.ts";
import { DEFAULT_ROLE } from "./prompt.ts";
import { loadSkill, type Skill } from "./skill.ts";

/** What sets one agent apart from another. */
export interface Profile {
  /** The opening of its system prompt. */
  role: string;
  toolbox: Toolbox;
  /** `provider:model`, in place of the server's. */
  model?: string;
}

export interface Profiles {
  /** Every toolset but those that belong to one agent. */
  toolbox: Toolbox;
  /** Those, and the agents' own MCP servers. */
  everything: Toolbox;
  /** A named agent from the config, or with no name the default one. */
  get(name: string | null | undefined): Profile;
  close(): Promise<void>;
}

interface Agent extends AgentConfig {
  name: string;
  learnt?: Skill;
}

export async function loadProfiles(
  services: ToolServices,
  connect: ConnectServers,
): Promise<Profiles> {
  const builtIn = builtInToolsets(services);
  const local = [...builtIn, ...(await loadOwnToolsets(services, builtIn))];
  // Whatever can stop start-up comes before the first server's process is started.
  const agents = await readAgents(services, local);

  const connected = await connect(
    agents.map(({ mcpServers }) => mcpServers),
    new Set(local.map(({ name }) => name)),
  );
  const [outside = [], ...agentsOwn] = connected;

  const toolbox = new Toolbox([...local, ...toolsetsOf(outside)]);
  const everything = new Toolbox([...local, ...toolsetsOf(connected.flat())]);
  const named = new Map<string, Profile>(
    agents.map((agent, index) => {
      const wants = (name: string) => agent.toolsets?.includes(name) ?? true;
      const toolsets = [
        ...local.filter(({ name }) => wants(name) || name === SESSION_TOOLSET),
        ...(agent.learnt?.toolsets ?? []),
        ...toolsetsOf(agentsOwn[index] ?? []),
        ...toolsetsOf(outside.filter(({ declaredAs }) => wants(declaredAs))),
      ];
      const profile = { role: roleOf(agent), toolbox: new Toolbox(toolsets) };
      return [agent.name, { ...profile, model: agent.model }];
    }),
  );

  return {
    toolbox,
    everything,
    get(name) {
      const profile = name ? named.get(name) : { role: DEFAULT_ROLE, toolbox };
      if (profile) return profile;
      const known = [...named.keys()].join(", ") || "none in the config file";
      const detail = `There is no agent ${JSON.stringify(name)}. Agents: ${known}.`;
      throw new Problem("unknown_agent", detail);
    },
    close: () => everything.close(),
  };
}

function toolsetsOf(outside: Outside[]): Toolset[] {
  return outside.map(({ toolset }) => toolset);
}

function roleOf({ prompt, learnt }: Agent): string {
  return [learnt?.prompt, prompt].filter(Boolean).join("\n\n") || DEFAULT_ROLE;
}

async function readAgents({ config }: ToolServices, local: Toolset[]): Promise<Agent[]> {
  const { agents, mcpServers, folder } = config.file;
  const invalid = (detail: string) => new Problem("invalid_setting", detail);
  const stranger = config.MCP_EXPOSED_AGENTS.find((name) => !Object.hasOwn(agents, name));
  if (stranger)
    throw invalid(`MCP_EXPOSED_AGENTS names ${stranger}, which is not in the config file.`);

  const known = [...local.map(({ name }) => name), ...Object.keys(mcpServers)];
  const enabled = Object.entries(agents).filter(([, { disabled }]) => !disabled);
  return Promise.all(
    enabled.map(async ([name, agent]) => {
      const unknown = agent.toolsets?.find(
        (toolset) => !known.includes(toolset) && !Object.hasOwn(agent.mcpServers, toolset),
      );
      // What a directory lists is not known while it is down.
      if (unknown && !config.MCP_URL)
        throw invalid(
          `The agent ${name} asks for the toolset ${unknown}. There are only: ${known.join(", ")}.`,
        );
      if (!agent.skill) return { ...agent, name };
      const learnt = await loadSkill(resolve(folder, agent.skill)).catch((error) => {
        throw invalid(`The skill of the agent ${name} cannot be read: ${messageOf(error)}`);
      });
      return { ...agent, name, learnt };
    }),
  );
}
