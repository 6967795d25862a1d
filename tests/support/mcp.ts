import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { afterAll, expect } from "vitest";
import { MUSEUM } from "./places-fixture.ts";

/** Gives `connect(url or transport, headers)`: the SDK's own client, closed after the file. */
export function useMcpClients() {
  const clients = [];
  afterAll(() => Promise.all(clients.map((client) => client.close())));
  return async (target, headers = {}) => {
    const client = new Client({ name: "test", version: "1" });
    clients.push(client);
    await client.connect(
      typeof target === "string"
        ? new StreamableHTTPClientTransport(new URL(target), { requestInit: { headers } })
        : target,
    );
    // From here on the client checks every result against its tool's output schema.
    await client.listTools();
    return client;
  };
}

/** Gives `write({path: text or JSON})`, which makes a folder that is removed after the file. */
export function useFolders() {
  const folders = [];
  afterAll(() => Promise.all(folders.map((folder) => rm(folder, { recursive: true }))));
  return async (files = {}) => {
    const folder = await mkdtemp(join(tmpdir(), "plumbline-"));
    folders.push(folder);
    for (const [path, content] of Object.entries(files)) {
      await mkdir(dirname(join(folder, path)), { recursive: true });
      await writeFile(
        join(folder, path),
        typeof content === "string" ? content : JSON.stringify(content),
      );
    }
    return folder;
  };
}

export const textOf = (result) => result.content.map(({ text }) => text).join("\n");

/** The first handle in a result's text, which is all that some hosts show their model. */
export function handleIn(result) {
  expect(result.isError, textOf(result)).toBeFalsy();
  return textOf(result).match(/@state:[\w.]+/)[0];
}

/** Find, buffer and search, by `call(name, arguments)`. The last result has 14 cafes. */
export async function findCafes(call) {
  const place = handleIn(await call("get_place", { place_name: MUSEUM.name }));
  const area = handleIn(await call("get_search_area", { place, buffer_km: 0.25 }));
  return call("places_within_area", { category: "cafe", area });
}

export const callerOf = (client) => (name, given) => client.callTool({ name, arguments: given });
