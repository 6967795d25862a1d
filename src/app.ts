import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { loadProfiles } from "./agent/profiles.ts";
import { createLog } from "./base/log.ts";
import { codeOf, messageOf, Problem } from "./base/problem.ts";
import type { Config } from "./config/index.ts";
import { openEngine } from "./duckdb/engine.ts";
import { checkExposure } from "./http/access/origins.ts";
import { createHttp } from "./http/index.ts";
import type { HttpServices } from "./http/router.ts";
import { serverConnector } from "./mcp/client/index.ts";
import { createModels } from "./models/index.ts";
import { openDatabase } from "./postgres/open.ts";
import { Runs } from "./runs/runs.ts";
import { createCatalog } from "./sources/catalog/index.ts";
import { createGazetteer } from "./sources/gazetteer/index.ts";
import { createGibs } from "./sources/gibs/index.ts";
import { createOverture } from "./sources/overture/index.ts";
import { Threads } from "./state/threads.ts";
import { startUpkeep } from "./state/upkeep.ts";

export interface App {
  services: HttpServices;
  /** Serves HTTP, and gives the address. Port 0 takes any free one. */
  listen(host?: string, port?: number): Promise<string>;
  /** Lets runs finish for up to `graceMs`, then closes every part. */
  close(graceMs?: number): Promise<void>;
}

/** Builds each part once and wires them together. */
export async function createApp(config: Config): Promise<App> {
  const log = createLog(config.LOG_LEVEL);
  const parts: { close(): unknown }[] = [];
  const own = <Part extends { close(): unknown }>(part: Part): Part => {
    parts.unshift(part);
    return part;
  };
  const closeParts = async () => {
    for (const part of parts.splice(0)) await part.close();
  };

  try {
    const database = own(await openDatabase(config, log));
    const engine = own(await openEngine(config));
    const overture = own(createOverture({ config, log, engine }));
    const gazetteer = own(createGazetteer({ config, engine }));
    const toolServices = {
      config,
      log,
      engine,
      models: createModels(config),
      overture,
      gazetteer,
      catalog: own(createCatalog({ config, engine, gazetteer, overture })),
      gibs: own(createGibs({ config, log })),
    };
    const threads = await Threads.create(config, database, engine);
    const profiles = own(await loadProfiles(toolServices, serverConnector(toolServices)));
    const runs = new Runs({ ...toolServices, database, threads, profiles });
    await runs.endOrphans();
    own(startUpkeep(threads, log));
    const services = {
      ...toolServices,
      database,
      threads,
      profiles,
      runs,
      toolbox: profiles.toolbox,
    };

    return {
      services,
      async listen(host = config.HOST, port = config.PORT) {
        checkExposure({ ...config, HOST: host });
        const server = createServer(
          { requestTimeout: UPLOAD_TIMEOUT_MS },
          getRequestListener(createHttp(services).fetch),
        );
        const url = await bind(server, host, port);
        own({ close: () => unbind(server) });
        return url;
      },
      async close(graceMs = 0) {
        await runs.close(graceMs);
        await closeParts();
      },
    };
  } catch (error) {
    await closeParts();
    throw error;
  }
}

/** Long enough for the largest upload on a slow line. */
const UPLOAD_TIMEOUT_MS = 3_600_000;

async function bind(server: Server, host: string, port: number): Promise<string> {
  await once(server.listen(port, host), "listening").catch((error) => {
    const reason = codeOf(error) === "EADDRINUSE" ? "it is in use" : messageOf(error);
    throw new Problem(
      "cannot_listen",
      `Cannot listen on ${host}:${port}: ${reason}. Set another PORT or HOST.`,
    );
  });
  return `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
}

/** Gives streams a moment to send their last events; a client that never reads is then cut off. */
async function unbind(server: Server): Promise<void> {
  const sweep = setInterval(() => server.closeIdleConnections(), 20);
  const cutOff = setTimeout(() => server.closeAllConnections(), 1000);
  await once(server.close(), "close");
  clearInterval(sweep);
  clearTimeout(cutOff);
}
