// What a model is sent on a first turn, with the tools of a default online install.
import { startProcess } from "../support/process.ts";
import { promptSize, startAbsentServices } from "../support/prompt.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { isolatedSettings } from "../support/settings.ts";

export async function benchmarkPrompt() {
  const [model, services, settings] = await Promise.all([
    startScriptedModel(),
    startAbsentServices(),
    isolatedSettings(),
  ]);
  const server = await startProcess({ ...settings.env, ...services.env, ...model.env });
  try {
    model.script("Hello.");
    await server.thread().ask("Which cafes are near the Ferry Building?");
    const [request] = model.requests;
    const { inMessages, inTools, total } = promptSize(request);
    return [
      {
        "Tools offered": request.tools.length,
        "Characters in tools": inTools,
        "Characters in messages": inMessages,
        "In all": total,
      },
    ];
  } finally {
    await server.stop();
    await Promise.all([model.close(), services.close(), settings.remove()]);
  }
}
