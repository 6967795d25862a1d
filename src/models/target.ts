import { Problem } from "../base/problem.ts";
import { cut } from "../base/text.ts";
import { type Config, hasLogins } from "../config/index.ts";
import { PROVIDERS } from "../config/settings.ts";
import type { ModelChoice } from "../wire/models.ts";
import { HOSTED, type HostedId, type ProviderId } from "./catalog.ts";

/** One model at one address, with the key that may be sent there. */
export interface Target {
  /** `provider:model`. */
  label: string;
  provider: ProviderId;
  /** `compatible` is any server that speaks chat completions. */
  api: ProviderId | "compatible";
  model: string;
  url: string;
  apiKey: string | undefined;
}

/** Completes a choice from the settings. The server's keys go only to the server's addresses. */
export function targetOf(choice: ModelChoice, config: Config): Target {
  const { provider, model } = splitLabel(choice.model);
  const { baseUrl, apiKey } = credentialsFor(provider, choice, config);
  const url = baseUrl?.replace(/\/+$/, "") ?? usualAddress(provider, config);
  if (!url) {
    throw noModel(
      `OFFLINE is set, so ${provider} is not used. Unset OFFLINE, or set PROVIDER_BASE_URL.`,
    );
  }
  const { username, password } = new URL(url);
  if (username || password) {
    throw invalid("A model's address cannot hold a name or password. Give the key on its own.");
  }
  if (apiKey && !/^[!-~]+$/.test(apiKey)) {
    throw invalid("The key holds a space or a character that no key has. Copy it again.");
  }
  if (provider !== "ollama" && !apiKey && (!baseUrl || url === HOSTED[provider].url)) {
    const { name, keyVariable, keysUrl } = HOSTED[provider];
    throw noModel(
      `${name} needs a key. Get one at ${keysUrl}, then set ${keyVariable} or enter it in the page.`,
    );
  }
  const isCompatible = provider === "openai" && baseUrl && url !== HOSTED.openai.url;
  const api = isCompatible ? "compatible" : provider;
  return { label: `${provider}:${model}`, provider, api, model, url, apiKey };
}

export function ollamaTarget(model: string, config: Config): Target {
  const url = config.OLLAMA_BASE_URL;
  return {
    label: `ollama:${model}`,
    provider: "ollama",
    api: "ollama",
    model,
    url,
    apiKey: undefined,
  };
}

export function serverKey(provider: ProviderId, config: Config): string | undefined {
  const own = isConfigured(provider, config) ? config.PROVIDER_API_KEY : undefined;
  return own ?? (provider === "ollama" ? undefined : config[HOSTED[provider].keyVariable]);
}

export function hostedAddress(provider: HostedId, config: Config): string | undefined {
  if (provider === "openai") return config.OPENAI_BASE_URL;
  if (provider === "openrouter") return config.OPENROUTER_BASE_URL;
  return config.OFFLINE ? undefined : HOSTED[provider].url;
}

export function authorization({ apiKey }: Target): Record<string, string> {
  return apiKey ? { authorization: `Bearer ${apiKey}` } : {};
}

export function noModel(detail: string): Problem {
  return new Problem("no_model", detail, { status: 503 });
}

function credentialsFor(provider: ProviderId, choice: ModelChoice, config: Config) {
  const apiKey = choice.apiKey?.trim() || undefined;
  // With logins, users are not the operator, and may not point the server at an address.
  if (choice.baseUrl && hasLogins(config)) {
    throw new Problem(
      "model_address_refused",
      "A server with logins takes no model address from its users. Leave it out, or ask the operator to set PROVIDER_BASE_URL.",
      { status: 403 },
    );
  }
  if (choice.baseUrl || apiKey) return { baseUrl: choice.baseUrl, apiKey };
  return {
    baseUrl: isConfigured(provider, config) ? config.PROVIDER_BASE_URL : undefined,
    apiKey: serverKey(provider, config)?.trim(),
  };
}

function usualAddress(provider: ProviderId, config: Config): string | undefined {
  return provider === "ollama" ? config.OLLAMA_BASE_URL : hostedAddress(provider, config);
}

function isConfigured(provider: ProviderId, config: Config): boolean {
  return config.PROVIDER_MODEL?.startsWith(`${provider}:`) ?? false;
}

function splitLabel(label: string): { provider: ProviderId; model: string } {
  const [first = "", ...rest] = label.split(":");
  const provider = PROVIDERS.find((each) => each === first.trim().toLowerCase());
  const model = rest.join(":").trim();
  if (provider && model) return { provider, model };
  throw invalid(
    `"${cut(label, 24)}" does not name a model. Write provider:model, where the provider is one of ${PROVIDERS.join(", ")}.`,
  );
}

function invalid(detail: string): Problem {
  return new Problem("invalid_model", detail);
}
