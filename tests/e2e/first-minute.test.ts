import { gzipSync } from "node:zlib";
import { afterAll, describe, expect, test } from "vitest";
import { accessibilityFaults, ask } from "../support/browser.ts";
import { startFakeOllama } from "../support/fake-ollama.ts";
import { drawnView } from "../support/map.ts";
import { lacks } from "../support/needs.ts";
import { calling } from "../support/scripted-app.ts";
import { button, messageBox, threadIdOf, useWorkbench } from "../support/workbench.ts";

const TRIAL = [calling("get_elevation", { town: "Quito" }), "It is high."];

describe.skipIf(lacks("chromium"))("the first minute, with no model", () => {
  let ollama;
  const { app, model, open } = useWorkbench(async () => {
    ollama = await startFakeOllama({ "gemma:2b": [] });
    return ollama.env;
  });
  afterAll(() => ollama?.close());

  test("loads under 500 kB of gzipped script, and says what is unavailable and why", async () => {
    const scripts = [];
    const page = await open(undefined, {
      withMap: true,
      before: (blank) =>
        blank.on(
          "request",
          (request) => request.url().endsWith(".js") && scripts.push(request.url()),
        ),
    });
    await drawnView(page);
    // MapLibre's worker is fetched by the map once it is on screen, and runs off the page's thread.
    const own = [...new Set(scripts)].filter((url) => !url.includes("maplibre-gl-worker"));
    const sizes = await Promise.all(
      own.map(async (url) => gzipSync(await (await fetch(url)).arrayBuffer()).length),
    );
    expect(own.join()).toContain("thread-map");
    expect(
      sizes.reduce((sum, size) => sum + size),
      own.join("\n"),
    ).toBeLessThan(500_000);

    await page.getByText("What is not available here").click();
    const { places } = await app.json("/health");
    await page.getByText(places.detail).waitFor();
    expect(await page.getByText("Museum of Modern Art").count()).toBe(0);
    expect(await accessibilityFaults(page)).toEqual([]);
  });

  test("every example on offer runs real tools at a click", async () => {
    const page = await open();
    const examples = page.getByRole("list", { name: "Examples" }).getByRole("button");
    await examples.first().waitFor();
    const questions = await examples.allTextContents();
    expect(questions).toHaveLength(3);
    for (const question of questions) {
      await button(page, question).click();
      const turn = page.locator("[data-turn='1'][aria-busy=false]");
      await turn.getByRole("list", { name: "Results" }).waitFor();
      expect(await turn.getByRole("button", { name: /steps/ }).textContent()).toMatch(
        /^\d steps · [\d.]+ s$/,
      );
      await page.getByRole("heading", { level: 1, name: question }).waitFor();
      await button(page, "New conversation").click();
    }
  });

  test("a question waits while a provider is connected, and the key stays in the tab", async () => {
    const page = await open();
    await messageBox(page).fill("Hello?");
    await page.keyboard.press("Enter");
    await button(page, "Connect").click();
    await page.getByRole("tab", { name: "From a provider" }).click();
    await page.getByLabel("Provider", { exact: true }).selectOption("compatible");
    await page.getByLabel("Address").fill(`${model.url}/v1`);
    await page.getByLabel("Model", { exact: true }).fill("scripted");
    await page.getByLabel("API key").fill("sk-only-in-this-tab");

    model.script({ status: 401, body: { error: { message: "Incorrect API key" } } });
    await button(page, "Test and use").click();
    expect(await page.getByRole("dialog").getByRole("alert").textContent()).toMatch(/key/);
    expect(await accessibilityFaults(page)).toEqual([]);

    model.script(...TRIAL);
    await button(page, "Test and use").click();
    await button(page, "Start asking").click();
    expect(await messageBox(page).inputValue()).toBe("Hello?");

    model.reset();
    model.script("Good day.");
    await (await ask(page, "Hello?")).getByText("Good day.").waitFor();
    expect(model.received.at(-1).headers.authorization).toBe("Bearer sk-only-in-this-tab");
    const thread = app.thread(threadIdOf(page));
    const kept = [await thread.read(), await thread.turns(), await page.context().storageState()];
    expect(JSON.stringify(kept)).not.toContain("sk-only");

    await page.reload();
    await button(page, "scripted").waitFor();
    const otherTab = await page.context().newPage();
    await otherTab.goto(app.url);
    await button(otherTab, "Connect a model").waitFor();
  });

  test("lists Ollama's models, and pulls and tests the suggested one", async () => {
    const page = await open();
    await button(page, "Connect a model").click();
    expect(await button(page, "Use gemma:2b").isDisabled()).toBe(true);
    ollama.script(...TRIAL);
    await button(page, "Download qwen3.5:9b").click();
    await page.getByText("ollama:qwen3.5:9b is ready").waitFor();
    await page.keyboard.press("Escape");
    await button(page, "qwen3.5:9b").waitFor();
  });
});

describe.skipIf(lacks("chromium"))("with logins", () => {
  const { open } = useWorkbench(() => ({ AUTH_USERS: "ada:correct-horse" }));

  test("asks for a name and password, and signs out again", async () => {
    const page = await open();
    await page.getByLabel("Name").fill("ada");
    await page.getByLabel("Password").fill("wrong");
    await page.keyboard.press("Enter");
    await page.getByRole("alert").waitFor();
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.getByLabel("Password").fill("correct-horse");
    await page.keyboard.press("Enter");
    await (await ask(page, '/query sql="SELECT 1 AS one"')).getByText("1 row.").waitFor();

    await button(page, "More").click();
    await page.getByRole("menuitem", { name: "Sign out" }).click();
    await page.getByLabel("Password").waitFor();
  });
});
