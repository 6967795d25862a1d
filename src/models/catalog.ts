import type { PROVIDERS } from "../config/settings.ts";

export type ProviderId = (typeof PROVIDERS)[number];
export type HostedId = Exclude<ProviderId, "ollama">;

/** In the order in which detection looks for their keys. */
export const HOSTED_IDS: HostedId[] = [
  "openai",
  "anthropic",
  "mistralai",
  "google_genai",
  "openrouter",
];

/** `seeing` matches the models that read images. These services refuse an image they cannot read. */
export const HOSTED = {
  openai: {
    name: "OpenAI",
    url: "https://api.openai.com/v1",
    keyVariable: "OPENAI_API_KEY",
    keysUrl: "https://platform.openai.com/api-keys",
    suggested: ["gpt-6.1-terra", "gpt-6-luna"],
    seeing: /^gpt-(4o|4\.|[5-9])/,
  },
  anthropic: {
    name: "Anthropic",
    url: "https://api.anthropic.com",
    keyVariable: "ANTHROPIC_API_KEY",
    keysUrl: "https://platform.claude.com/settings/keys",
    suggested: ["claude-sonnet-5-5", "claude-haiku-5-5"],
    seeing: /^claude-/,
  },
  mistralai: {
    name: "Mistral",
    url: "https://api.mistral.ai",
    keyVariable: "MISTRAL_API_KEY",
    keysUrl: "https://console.mistral.ai/api-keys",
    suggested: ["mistral-medium-latest", "mistral-small-latest"],
    seeing: /^(pixtral|mistral-(small|medium|large)-latest)/,
  },
  google_genai: {
    name: "Gemini",
    url: "https://generativelanguage.googleapis.com",
    keyVariable: "GEMINI_API_KEY",
    keysUrl: "https://aistudio.google.com/apikey",
    suggested: ["gemini-3.8-flash"],
    seeing: /^gemini-/,
  },
  openrouter: {
    name: "OpenRouter",
    url: "https://openrouter.ai/api/v1",
    keyVariable: "OPENROUTER_API_KEY",
    keysUrl: "https://openrouter.ai/settings/keys",
    suggested: ["anthropic/claude-sonnet-5.5", "openai/gpt-6-luna"],
    seeing: /^(anthropic\/claude-|google\/gemini-|openai\/gpt-(4o|4\.|[5-9]))/,
  },
} as const satisfies Record<HostedId, unknown>;

export const DEFAULT_LOCAL_MODEL = "qwen3.5:9b";

/** Each has tools and vision. Detection prefers them, in this order, to other installed models. */
export const SUGGESTED_LOCAL = [
  { name: DEFAULT_LOCAL_MODEL, bytes: 6.6e9 },
  { name: "gemma4:12b", bytes: 7.6e9 },
  { name: "qwen3.5:4b", bytes: 3.4e9 },
];
