import type { Config } from "../config/index.ts";
import type { ModelChoice } from "../wire/models.ts";
import { DEFAULT_LOCAL_MODEL, HOSTED, HOSTED_IDS } from "./catalog.ts";
import type { OllamaLibrary } from "./ollama.ts";
import { hostedAddress, noModel, ollamaTarget, type Target, targetOf } from "./target.ts";

/** The chosen model, else the configured one, a provider with a key, or a local model with tools. */
export async function findChatTarget(
  choice: ModelChoice | undefined,
  config: Config,
  library: OllamaLibrary,
): Promise<Target> {
  if (choice) return targetOf(choice, config);
  if (config.PROVIDER_MODEL) return targetOf({ model: config.PROVIDER_MODEL }, config);
  if (config.PROVIDER_BASE_URL ?? config.PROVIDER_API_KEY) {
    throw noModel(
      "PROVIDER_BASE_URL and PROVIDER_API_KEY need PROVIDER_MODEL beside them. Set it to provider:model; for a chat-completions server, openai: and the model's name.",
    );
  }

  const keyed = HOSTED_IDS.filter((id) => config[HOSTED[id].keyVariable]);
  const hosted = keyed.find((id) => hostedAddress(id, config));
  if (hosted) return targetOf({ model: `${hosted}:${HOSTED[hosted].suggested[0]}` }, config);

  const installed = await library.list(ollamaTarget("", config)).catch(() => undefined);
  const local = installed?.find(({ tools, cloud }) => tools && !cloud);
  if (local) return ollamaTarget(local.name, config);

  const variables = HOSTED_IDS.map((id) => HOSTED[id].keyVariable).join(", ");
  const sentences = [
    "No model is connected. Connect one in the page, or",
    installed
      ? "give Ollama a local model that can call tools"
      : "install and start Ollama (https://ollama.com), then give it a model",
    `with \`ollama pull ${DEFAULT_LOCAL_MODEL}\`; neither needs a restart.`,
    keyed.length
      ? "A provider's key is set, but OFFLINE keeps it from being used."
      : `For a hosted model, set one of ${variables} and restart.`,
  ];
  throw noModel(sentences.join(" "));
}
