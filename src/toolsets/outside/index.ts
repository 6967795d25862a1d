import pTimeout from "p-timeout";
import type { ToolServices } from "../services.ts";
import { toolsetName } from "./aliases.ts";
import type { OutsideToolset } from "./contract.ts";
import type { Server } from "./servers.ts";

/** A slower server goes on connecting, and its tools appear when it answers. */
const START_UP_WAIT_MS = 15_000;

export interface Outside {
  /** As the config or the directory has it. The toolset's own name may have had to differ. */
  declaredAs: string;
  toolset: OutsideToolset;
}

/** A toolset for each server, whether or not it answers. Their names are added to `taken`. */
export async function connectServers(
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
