import { readFile } from "node:fs/promises";
import Ajv from "ajv/dist/2020.js";
import { afterAll, describe, expect, test } from "vitest";
import { toolReference } from "../../scripts/tool-markdown.ts";
import { packagePath } from "../../src/base/package.ts";
import { checkToolset, loadOwnToolsets } from "../../src/tools/own-toolsets.ts";
import { BUILT_IN_NAMES } from "../../src/toolsets/index.ts";
import { useApp } from "../support/app.ts";
import { startLoopback } from "../support/loopback.ts";
import { callerOf, useFolders, useMcpClients } from "../support/mcp.ts";

const service = await startLoopback(() => new Response("", { status: 404 }));
afterAll(() => service.close());
const [connect, write] = [useMcpClients(), useFolders()];
// Configured, so that every tool gets as far as reading its arguments.
const app = useApp({
  OPENAI_API_KEY: "key",
  OPENAI_BASE_URL: service.url,
  GOOGLE_SERVICE_ACCOUNT_INFO: "{}",
  GOOGLE_DRIVE_URL: service.url,
  GOOGLE_TOKEN_URL: service.url,
  OPENROUTER_API_KEY: "key",
  OPENROUTER_BASE_URL: service.url,
  NAIP_STAC_URL: service.url,
  NAIP_SAS_URL: service.url,
  SENTINEL_STAC_URL: service.url,
  POPULATION_URL: service.url,
  WORLD_BANK_URL: service.url,
  PROVIDER_MODEL: "openai:gpt-4o",
});

test("our toolsets pass the checks that a user's must", () => {
  const { toolsets } = app.services.toolbox;
  expect(toolsets.map(({ name }) => name)).toEqual([...BUILT_IN_NAMES]);
  for (const [index, toolset] of toolsets.entries())
    checkToolset(toolset, toolsets.slice(0, index));
});

test("every tool has sound schemas, hints and a view that exists, and refuses a stray argument", async () => {
  const client = await connect(`${app.url}/mcp`);
  const [{ tools }, { resources }] = [await client.listTools(), await client.listResources()];
  expect(tools).toHaveLength(app.services.toolbox.entries.length);
  for (const { name, inputSchema, outputSchema, annotations, _meta } of tools) {
    for (const schema of [inputSchema, outputSchema])
      new Ajv({ strictTypes: false, validateFormats: false }).compile(schema);
    expect(JSON.stringify(inputSchema), name).not.toMatch(/prefixItems|\$ref/);
    expect(annotations.destructiveHint, name).toBe(false);
    if (_meta) expect(resources.map(({ uri }) => uri)).toContain(_meta.ui.resourceUri);
    const { isError, structuredContent } = await callerOf(client)(name, { stray: 1 });
    expect([name, isError, structuredContent.detail]).toEqual([
      name,
      true,
      expect.stringContaining("has no parameter stray"),
    ]);
  }
});

test("the tool reference is up to date: run `npm run docs`", async () => {
  expect(await readFile(packagePath("docs/tools.md"), "utf8")).toBe(toolReference(app.services));
});

describe("a user's toolset", () => {
  async function load(exported) {
    const source = `import { dashboardToolset, defineTool, z } from ${JSON.stringify(packagePath("src/index.ts"))};
      const tool = (changes) => defineTool({ name: "gauge", description: "Reads.", input: z.object({}), run() {}, ...changes });
      const set = (...tools) => ({ name: "mine", description: "", tools });
      export default ${exported};`;
    const file = { toolsets: ["./mine.ts"], folder: await write({ "mine.ts": source }) };
    const { config, toolbox } = app.services;
    return loadOwnToolsets({ ...app.services, config: { ...config, file } }, toolbox.toolsets);
  }

  test.each([
    ["set(tool({ run: undefined }))", /mine\.ts.*tool gauge: run/],
    ["set(tool({ description: ' ' }))", /tool gauge: description/],
    ["set(tool({ input: z.string() }))", /gauge/],
    ["set(tool({ name: 'read gauge' }))", /tool read gauge: name/],
    ["set(tool({ name: 'query' }))", /tool query: another tool has that name/],
    ["set(tool({ view: 'dial' }))", /tool gauge: its view dial/],
    ["set({ name: 'gauge', description: 'Reads.', run() {} })", /tool gauge.*defineTool/],
    ["{ ...set(tool()), name: 'threads' }", /threads is taken/],
    ["{ ...set(tool()), credentialHeaders: ['Cookie'] }", /caller's login/],
    ["undefined", /default export/],
  ])("%s is refused with its fault", (exported, fault) =>
    expect(load(exported)).rejects.toThrow(fault),
  );

  test("may build on ours", async () => {
    const [mine] = await load(
      "(services) => set({ ...dashboardToolset(services).tools[2], name: 'my_card' })",
    );
    expect(mine.tools[0].stores).toEqual({ card: "json" });
  });
});
