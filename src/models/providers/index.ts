import type { Target } from "../target.ts";
import type { Provider } from "./provider.ts";

const LOADERS = {
  ollama: async () => (await import("./ollama.ts")).ollama,
  openai: async () => (await import("./openai.ts")).openai,
  compatible: async () => (await import("./completions.ts")).completions,
  openrouter: async () => (await import("./completions.ts")).completions,
  anthropic: async () => (await import("./anthropic.ts")).anthropic,
  mistralai: async () => (await import("./mistral.ts")).mistral,
  google_genai: async () => (await import("./gemini.ts")).gemini,
};

/** Each brings a large client library, so only the one in use is loaded. */
export function loadProvider(api: Target["api"]): Promise<Provider> {
  return LOADERS[api]();
}
