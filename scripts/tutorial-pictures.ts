// Retakes the pictures of docs/tutorial.md by following it: `npx tsx scripts/tutorial-pictures.ts`.
import sharp from "sharp";
import { packagePath } from "../src/base/package.ts";
import { startApp } from "../tests/support/app.ts";
import { startBrowser } from "../tests/support/browser.ts";
import { drawnView } from "../tests/support/map.ts";
import { startScriptedModel } from "../tests/support/scripted-model.ts";
import { followTutorial } from "../tests/support/tutorial.ts";

const [browser, model] = await Promise.all([startBrowser(), startScriptedModel()]);
const app = await startApp({ ...model.env, PROVIDER_MODEL: "openai:scripted model" });
try {
  const page = await browser.open(app.url, { viewport: { width: 1360, height: 850 } });
  await followTutorial(page, model, async (name: string) => {
    await page.mouse.move(0, 0);
    await page.waitForLoadState("networkidle");
    await drawnView(page);
    const shot = sharp(await page.screenshot()).png({ palette: true, effort: 10 });
    await shot.toFile(packagePath(`docs/tutorial/${name}.png`));
  });
  await browser.closePages();
} finally {
  await Promise.all([browser.close(), app.close(), model.close()]);
}
