import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../src/base/package.ts";
import { runCommand } from "../support/process.ts";
import { isolatedSettings } from "../support/settings.ts";

const fixture = (name) => packagePath(`tests/upgrades/0.1.0/${name}`);
const { steps, figures } = JSON.parse(readFileSync(fixture("replayed.json"), "utf8"));

test.each(["recipe.json", "download.zip"])("%s of 0.1.0 replays as it did then", async (name) => {
  const { env, remove } = await isolatedSettings();
  onTestFinished(remove);
  const { code, stdout, stderr } = await runCommand(["replay", fixture(name), "--json"], env);
  expect(code, stderr + stdout).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    same: true,
    steps,
    figures: figures.map(({ turn, text, status }) => ({ turn, text, status })),
  });
});

test("a recipe of 0.1.0 keeps the counties of its time, unless told otherwise", async () => {
  const { env, remove } = await isolatedSettings();
  onTestFinished(remove);
  const replay = async (...more) =>
    JSON.parse(
      (await runCommand(["replay", fixture("counties.json"), "--json", ...more], env)).stdout,
    );
  expect(await replay()).toMatchObject({
    same: true,
    summary: expect.stringContaining("6 the same"),
  });
  const { same, releases } = await replay("--newer");
  expect([same, releases]).toEqual([
    false,
    [{ name: "US Census counties", was: "2017", now: "2023" }],
  ]);
});

test("a download of 0.1.0 that read Overture needs no network", async () => {
  const { env, remove } = await isolatedSettings();
  onTestFinished(remove);
  const { code, stdout } = await runCommand(["replay", fixture("places.zip")], env);
  expect([code, stdout]).toEqual([0, expect.stringContaining("Nothing changed. 5 steps")]);
});
