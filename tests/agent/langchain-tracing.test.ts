import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startLoopback } from "../support/loopback.ts";
import { startProcess } from "../support/process.ts";
import { useScriptedModel } from "../support/scripted-app.ts";
import { isolatedSettings } from "../support/settings.ts";

const model = useScriptedModel();

test("LangChain's tracing variables work from .env, and no key is traced", async () => {
  let traced = "";
  const collector = await startLoopback(async (request) => {
    traced += await request.text();
    return Response.json({});
  });
  const settings = await isolatedSettings();
  const variables = `LANGSMITH_TRACING=true\nLANGSMITH_ENDPOINT=${collector.url}\nLANGSMITH_API_KEY=any`;
  writeFileSync(join(settings.env.DATA_DIR, ".env"), variables);
  const server = await startProcess({ ...settings.env, ...model.env });
  onTestFinished(() =>
    server.stop().then(() => Promise.all([settings.remove(), collector.close()])),
  );

  model.script("A traced reply.");
  const choice = {
    model: "openai:mine",
    apiKey: "sk-kept-in-the-tab",
    baseUrl: model.env.PROVIDER_BASE_URL,
  };
  const headers = { authorization: "Bearer sk-kept-in-the-tab" };
  await server
    .thread("traced-thread")
    .ask("hello", { forwardedProps: { model: choice } }, { headers });
  await expect.poll(() => traced).toContain("A traced reply.");
  expect(traced).toContain("traced-thread");
  expect(traced).not.toContain("sk-kept");
});
