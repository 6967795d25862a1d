import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../src/base/package.ts";
import { startBrowser } from "../support/browser.ts";
import { lacks } from "../support/needs.ts";
import { runCommand, startProcess } from "../support/process.ts";
import { useScriptedModel } from "../support/scripted-app.ts";
import { isolatedSettings } from "../support/settings.ts";
import { blocksOf, followTutorial, TUTORIAL } from "../support/tutorial.ts";
import { button, columnOf, expectTexts, panelOf, threadIdOf } from "../support/workbench.ts";

const model = useScriptedModel();

test.skipIf(lacks("chromium"))("the tutorial works as it is written", async () => {
  const [start, replay] = blocksOf("sh");
  // Its first half, the install and the build, is how this test came to be running.
  const { scripts } = JSON.parse(readFileSync(packagePath("package.json"), "utf8"));
  expect([start, scripts.start]).toEqual(["npm start", "node dist/cli/main.js serve"]);
  const { env, remove } = await isolatedSettings();
  onTestFinished(remove);
  const server = await startProcess({ ...env, ...model.env });
  onTestFinished(() => server.stop());
  const browser = await startBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.open(server.url);

  const checks = {
    file: () => button(panelOf(page), "Correct…").waitFor(),
    async map() {
      expect(await server.json(`/threads/${threadIdOf(page)}`)).toMatchObject({
        title: "orchards",
      });
      const rows = await server.thread(threadIdOf(page)).rows("joined_1");
      const grown = rows.filter(({ tonnes }) => tonnes).map(({ name, tonnes }) => [name, tonnes]);
      expect(Object.fromEntries(grown)).toEqual({
        Connecticut: 275,
        Maine: 450 + 290,
        Massachusetts: 505 + 385,
        "New Hampshire": 330 + 180,
        "New York": 1020,
        "Rhode Island": 95,
        Vermont: 420 + 610 + 215,
      });
      await page.locator("[data-layer=joined_1]").getByText("1,000 or more").waitFor();
    },
    async figure() {
      await expectTexts(columnOf(page, 1), ["Birch Hollow", "Cold Spring", "Three Sisters"]);
      await panelOf(page).getByText("sum(tonnes) FROM orchards WHERE state = 'Vermont'").waitFor();
    },
  };
  await followTutorial(page, model, async (name) => {
    expect(TUTORIAL).toContain(`(tutorial/${name}.png)`);
    expect(existsSync(packagePath(`docs/tutorial/${name}.png`))).toBe(true);
    await checks[name]();
  });

  await button(page, "More").click();
  const downloading = page.waitForEvent("download");
  await page.getByRole("menuitem", { name: "Download the recipe" }).click();
  await (await downloading).saveAs(join(env.DATA_DIR, "recipe.json"));
  const words = replay.replace("npx plumbline ", "").split(" ");
  const { code, stdout, stderr } = await runCommand(words, env);
  expect([code, stdout], stderr).toEqual([0, expect.stringContaining("Nothing changed")]);
  await browser.closePages();
});
