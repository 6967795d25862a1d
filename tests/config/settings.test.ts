import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { settingsReference } from "../../scripts/settings-reference.ts";
import { packagePath } from "../../src/base/package.ts";
import { loadConfig } from "../../src/config/index.ts";
import { temporaryFolder } from "../support/storage.ts";

const folder = temporaryFolder();
const load = (environment) => loadConfig(environment, folder);

test("an empty value counts as unset, and other names for a setting are read", () => {
  expect(
    load({ PORT: " ", DATABASE_URL: "", MCP_AGENT_CHECKPOINT: "postgres://db/x" }),
  ).toMatchObject({
    PORT: 8765,
    DATABASE_URL: "postgres://db/x",
    DATA_DIR: join(folder, ".data"),
  });
});

test("OFFLINE withholds each public service whose address is not set", () => {
  const { NAIP_STAC_URL, GIBS_URL } = load({ OFFLINE: "1", GIBS_URL: "http://127.0.0.1:9/" });
  expect([NAIP_STAC_URL, GIBS_URL]).toEqual([undefined, "http://127.0.0.1:9"]);
  expect(load({}).NAIP_STAC_URL).toMatch(/^https:/);
});

test.each([
  ["PROVIDER_MODEL", "gpt", /provider:model.*ollama/],
  ["DATABASE_URL", "mysql://user:secret@db", /postgres:\/\//],
  ["AUTH_USERS", "secret", /name:password/],
  ["OFFLINE", "maybe", /1 or 0/],
  ["GIBS_URL", "gibs", /http/],
])("a wrong %s is named with what it accepts, and never repeated", (name, value, accepted) => {
  const loading = () => load({ [name]: value });
  expect(loading).toThrow(new RegExp(`^${name} is not valid.*${accepted.source}`));
  expect(loading).not.toThrow(/secret/);
});

test("a fault in the config file is named by its path", () => {
  writeFileSync(join(folder, "wrong.json"), '{"agents": {"a": {}}}');
  expect(() => load({ CONFIG_FILE: "wrong.json" })).toThrow(/wrong\.json.*agents\.a\.description/);
});

test("the reference is up to date (`npm run docs`), and the example names only real settings", () => {
  const reference = readFileSync(packagePath("docs/settings.md"), "utf8");
  expect(reference).toBe(settingsReference());
  const named = [...readFileSync(packagePath(".env.example"), "utf8").matchAll(/^# ?([A-Z_]+)=/gm)];
  expect(named.length).toBeGreaterThan(5);
  for (const [, name] of named) expect(reference).toContain(`| \`${name}\` |`);
});
