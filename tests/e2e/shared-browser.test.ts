import { describe, expect, test } from "vitest";
import { createClient } from "../support/client.ts";
import { lacks } from "../support/needs.ts";
import { button, messageBox, useWorkbench } from "../support/workbench.ts";

describe.skipIf(lacks("chromium"))("a browser that two people use", () => {
  const { app, open } = useWorkbench(() => ({ AUTH_USERS: "ada:password,ben:password" }));

  async function signIn(page, name) {
    await page.getByLabel("Name").fill(name);
    await page.getByLabel("Password").fill("password");
    await page.keyboard.press("Enter");
    await messageBox(page).waitFor();
  }

  /** As Ada, with a key of her own and an unsent message. */
  async function openAsAda() {
    const page = await open();
    await signIn(page, "ada");
    await leaveTraces(page);
    return page;
  }

  async function leaveTraces(page) {
    const state = { choice: { model: "openai:adas-model", apiKey: "adas-key" } };
    await page.evaluate(
      (saved) => sessionStorage.setItem("plumbline.model", saved),
      JSON.stringify({ state, version: 0 }),
    );
    await page.reload();
    await page.getByText("adas-model").waitFor();
    await messageBox(page).fill("adas draft");
  }

  async function expectNoTraces(page) {
    await expect.poll(() => messageBox(page).inputValue()).toBe("");
    expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain("adas");
    const [sent] = await Promise.all([
      page.waitForRequest("**/runs"),
      messageBox(page)
        .fill("hello")
        .then(() => button(page, "Send").click()),
    ]);
    expect(sent.postData()).not.toContain("adas");
  }

  test("signing out clears every tab", async () => {
    const page = await openAsAda();
    const other = await page.context().newPage();
    await other.route("**/assets/thread-map-*.js", () => {});
    await other.goto(app.url);
    await leaveTraces(other);

    await button(page, "More").click();
    await page.getByRole("menuitem", { name: "Sign out" }).click();
    await signIn(other, "ben");
    await expectNoTraces(other);
    await page.reload();
    await expectNoTraces(page);
  });

  test("a tab does not bring back a thread that was deleted in another", async () => {
    const ada = createClient(app.url, { authorization: `Basic ${btoa("ada:password")}` });
    const thread = ada.thread();
    await thread.call("query", { sql: "SELECT 1" });
    const page = await open(thread);
    await signIn(page, "ada");
    await ada.request(thread.path, { method: "DELETE" });
    await messageBox(page).fill('/query sql="SELECT 2"');
    await button(page, "Send").click();
    await page.getByText("The thread was deleted.").waitFor();
    await expect.poll(() => messageBox(page).inputValue()).toContain("SELECT 2");
    expect((await ada.request(thread.path)).status).toBe(404);
  });

  test("when a login expires, its owner gets the draft back, and nobody else does", async () => {
    const page = await openAsAda();
    const expire = async () => {
      await app.services.database.query("DELETE FROM sessions");
      await button(page, "Send").click();
    };
    await expire();
    await signIn(page, "ada");
    expect(await messageBox(page).inputValue()).toBe("adas draft");
    await expire();
    await signIn(page, "ben");
    await expectNoTraces(page);
  });
});
