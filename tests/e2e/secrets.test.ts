import { afterAll, describe, expect, test } from "vitest";
import { accessibilityFaults, ask } from "../support/browser.ts";
import { startLoopback } from "../support/loopback.ts";
import { lacks } from "../support/needs.ts";
import { button, useWorkbench } from "../support/workbench.ts";

const site = await startLoopback(({ url }) =>
  url.endsWith("jwt=sesame")
    ? new Response("day,rain\nMon,3\n")
    : new Response("", { status: 403 }),
);
afterAll(() => site.close());

describe.skipIf(lacks("chromium"))("an address with a secret", () => {
  const { open } = useWorkbench(() => ({ ALLOWED_DATA_HOSTS: new URL(site.url).host }));

  test("is not kept, and the page asks for it to run again", async () => {
    const page = await open();
    await ask(page, `/load_url url=${site.url}/rain.csv?jwt=sesame`);
    await page.reload();
    await page.locator(".question-text").getByText("jwt=REMOVED").waitFor();
    expect(await page.content()).not.toContain("sesame");
    await button(page, "More").click();
    await page.getByRole("menuitem", { name: "Run again" }).click();
    await page.getByLabel("“jwt” in the address at 127.0.0.1").fill("sesame");
    await button(page, "Run the steps").click();
    await page.getByRole("dialog").getByText("Nothing changed").waitFor();
    expect(await accessibilityFaults(page)).toEqual([]);
    expect(site.requests).toHaveLength(2);
  });
});
