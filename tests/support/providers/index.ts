import { startFakeOllama } from "../fake-ollama.ts";
import { startScript } from "../model-script.ts";
import { startScriptedModel } from "../scripted-model.ts";
import { messages } from "./anthropic.ts";
import { deepSeekChat, geminiChat } from "./compatible.ts";
import { generateContent } from "./gemini.ts";
import { mistralChat } from "./mistral.ts";
import { responses } from "./openai.ts";
import { openRouterChat } from "./openrouter.ts";

export const KEY = "sk-test-0123456789";

const HOSTED = {
  openai: [responses, "gpt-6.1-terra", (url) => ({ OPENAI_BASE_URL: `${url}/v1` })],
  anthropic: [messages, "claude-sonnet-5-5"],
  mistralai: [mistralChat, "mistral-medium-latest"],
  google_genai: [generateContent, "gemini-3.8-flash"],
  openrouter: [openRouterChat, "anthropic/claude-sonnet-5.5"],
};

/** Reached by address, as `openai:` and the model's name. */
const COMPATIBLE = {
  deepseek: [deepSeekChat, "deepseek-v4-pro"],
  gemini_compatible: [geminiChat, "gemini-3.8-flash"],
};

export const HOSTED_APIS = Object.keys(HOSTED);
export const APIS = ["compatible", "ollama", ...HOSTED_APIS];

/** A scripted fake of one provider, which refuses what the real one refuses; `env` points at it. */
export async function startFakeProvider(api) {
  if (api === "compatible") return startScriptedModel();
  if (api in COMPATIBLE) return startScriptedModel(...COMPATIBLE[api]);
  if (api === "ollama") {
    const fake = await startFakeOllama();
    return Object.assign(fake, { env: { ...fake.env, PROVIDER_MODEL: "ollama:qwen3.5:9b" } });
  }
  const [dialect, model, address = (url) => ({ PROVIDER_BASE_URL: url })] = HOSTED[api];
  const fake = await startScript(dialect(KEY));
  const env = {
    PROVIDER_MODEL: `${api}:${model}`,
    PROVIDER_API_KEY: KEY,
    OLLAMA_BASE_URL: fake.url,
  };
  return Object.assign(fake, { env: { ...env, ...address(fake.url) } });
}
