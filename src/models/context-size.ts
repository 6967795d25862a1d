import { isRecord, parseJson } from "../base/json.ts";
import type { Config } from "../config/index.ts";
import { request } from "../outbound/request.ts";
import type { OllamaLibrary } from "./ollama.ts";
import { remembered } from "./remembered.ts";
import { authorization, type Target } from "./target.ts";

/** What each hosted family takes as input, by the first pattern that fits a model's name. */
const FAMILIES: [RegExp, number][] = [
  [/\bclaude-([a-z]+-)?([23]|4([.-][0-5])?(-\d{8})?$)/, 200_000],
  [/\b(claude|gemini)-/, 1_000_000],
  [/\bgpt-[5-9](?!.*(chat|spark))/, 272_000],
  [/\bgpt-(4[o.]|[5-9])/, 128_000],
];
/** What every current hosted model can hold. */
const HOSTED_TOKENS = 128_000;
const REMEMBERED_MS = 5 * 60_000;

/** Finds how many tokens a model holds. Should its server not answer, the chat itself says why. */
export function contextFinder(config: Config, library: OllamaLibrary) {
  const stated = remembered<number | undefined>(REMEMBERED_MS);
  const setting = config.MODEL_CONTEXT_TOKENS;

  return async (target: Target): Promise<number> => {
    const { api, url, model } = target;
    if (api === "ollama") {
      const known = await library.show(target).catch(() => undefined);
      if (known?.cloud) return known.contextTokens ?? HOSTED_TOKENS;
      // Ollama sets aside memory for all that it is told to hold.
      return Math.min(setting, known?.contextTokens ?? setting);
    }
    const fromServer =
      api === "compatible" || api === "openrouter"
        ? await stated.get(`${url} ${model}`, () => askServer(target)).catch(() => undefined)
        : undefined;
    const fromName = FAMILIES.find(([pattern]) => pattern.test(model))?.[1];
    return fromServer ?? fromName ?? (api === "compatible" ? setting : HOSTED_TOKENS);
  };
}

/** llama.cpp says at `/props`. vLLM, OpenRouter and others say in their list of models. */
async function askServer(target: Target): Promise<number | undefined> {
  const [props, listing] = await Promise.all([
    target.api === "compatible" ? serverProps(target) : undefined,
    readJson(`${target.url}/models`, target),
  ]);
  const entry = [listing.data]
    .flat()
    .filter(isRecord)
    .find(({ id }) => id === target.model);
  const slot = props?.default_generation_settings;
  return [
    isRecord(slot) && slot.n_ctx,
    entry?.max_model_len,
    entry?.context_length,
    entry?.context_window,
  ].find((size): size is number => typeof size === "number" && size > 0);
}

/** What llama.cpp says of itself. Empty for other servers. */
export function serverProps(target: Target): Promise<Record<string, unknown>> {
  return readJson(`${target.url.replace(/\/v1$/, "")}/props`, target);
}

async function readJson(url: string, target: Target): Promise<Record<string, unknown>> {
  const reply = await request(url, { headers: authorization(target), retries: 0, timeoutMs: 3000 });
  const body = parseJson(`${reply.body}`);
  return isRecord(body) ? body : {};
}
