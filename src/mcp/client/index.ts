import pTimeout from "p-timeout";
import type { ConnectServers, Outside } from "../../tools/outside.ts";
import type { ToolServices } from "../../tools/services.ts";
import { toolsetName } from "./aliases.ts";
import { declaredServers, listedServers, type Server } from "./servers.ts";

/** A slower server goes on connecting, and its tools appear when it answers. */
const START_UP_WAIT_MS = 15_000;

export function serverConnector(services: ToolServices): ConnectServers {
  const { config, log } = services;
  return async (ofAgents, taken) => {
    const shared = [
      ...declaredServers(config.file.mcpServers, config, log),
      ...(await listedServers(config, log)),
    ];
    const groups = [shared, ...ofAgents.map((servers) => declaredServers(servers, config, log))];
    return Promise.all(groups.map((group) => connectServers(group, taken, services)));
  };
}

/** A toolset for each server, whether or not it answers. Their names are added to `taken`. */
async function connectServers(
  servers: Server[],
  taken: Set<string>,
  { config, log }: Pick<ToolServices, "config" | "log">,
): Promise<Outside[]> {
  if (servers.length === 0) return [];
  const { ServerToolset } = await import("./toolset.ts");
  const outside = servers.map((server) => {
    const name = toolsetName(server.name, taken);
    taken.add(name);
    const toolset = new ServerToolset(name, server, config.file.folder, log);
    return { declaredAs: server.name, toolset };
  });
  const connecting = Promise.all(outside.map(({ toolset }) => toolset.connect()));
  await pTimeout(connecting, { milliseconds: START_UP_WAIT_MS, message: false });
  return outside;
}
