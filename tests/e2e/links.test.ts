import { afterAll, describe, expect, test } from "vitest";
import { accessibilityFaults, ask } from "../support/browser.ts";
import { crashes, startArcgis } from "../support/fake-arcgis.ts";
import { lacks } from "../support/needs.ts";
import { button, useWorkbench } from "../support/workbench.ts";

const years = Array.from({ length: 20 }, (_, id) => ({
  ...crashes(1),
  id,
  name: `Permits ${2000 + id}`,
}));
const arcgis = await startArcgis([...years, { ...crashes(), id: 20 }]);
afterAll(() => arcgis.close());

describe.skipIf(lacks("chromium"))("a link that is pasted, with no model", () => {
  const { open } = useWorkbench(() => ({ ALLOWED_DATA_HOSTS: arcgis.host, MAX_LINK_ROWS: "1000" }));

  test("offers its layers, and then a filter for one that is too large", async () => {
    const page = await open();
    await ask(page, arcgis.service);
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.getByRole("searchbox", { name: "Search these 21" }).fill("crash");
    await expect
      .poll(() => page.locator(".choices .button").allTextContents())
      .toEqual(["Crashes"]);
    await button(page, "Crashes").click();
    await page.getByLabel("Where").fill("SEVERITY = 'Fatal'");
    expect(await accessibilityFaults(page)).toEqual([]);
    await button(page, "Load this part").click();
    await page.getByText("569 points").first().waitFor();
  });
});
