import { isRecord, parseJson } from "../base/json.ts";
import { codeOf, messageOf, Problem } from "../base/problem.ts";
import { cleanText, count, cut } from "../base/text.ts";
import { describeWait } from "../base/waiting.ts";
import { DEFAULT_LOCAL_MODEL, HOSTED } from "./catalog.ts";
import type { Exchange, Refusal } from "./exchange.ts";
import type { Target } from "./target.ts";

const OVERFLOW =
  /context[_ ](length|window|size)|prompt is too long|request_too_large|input token count/i;
const NO_CREDIT = /insufficient_quota|credit balance|insufficient credits/i;
const BAD_KEY = /API key not valid|API_KEY_INVALID|API key expired/i;
const NO_TOOLS = /not support tools|support tool use|--jinja|--enable-auto-tool-choice/i;
const RATE_LIMIT = /rate.?limit|RESOURCE_EXHAUSTED/i;
const LOW_CREDIT = /can only afford/i;
const NO_QUOTA = /\blimit: 0\b/;
const DAILY_QUOTA = /[\w-]*(?:PerDay|per-day)[\w-]*/;
const NO_SUCH_MODEL =
  /invalid_model|not a valid model|model_not_found|"model: |\bmodels?\b.{0,120}(not found|not exist)/i;
const MALFORMED_CALL = /error parsing tool call|failed to parse JSON|XML syntax error/i;
const OVERLOADED = /overloaded|server_error|server busy/i;
const UNREACHABLE =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(NET|HOST)UNREACH|CONNECT_TIMEOUT|ETIMEDOUT|CERT|SSL|fetch failed/;
const BROKEN =
  /ECONNRESET|EPIPE|UND_ERR_SOCKET|^terminated$|Did not receive done|(reading from the|parse) stream/;

/** The kinds of failure that may pass if the request is sent again. */
export const PASSING = new Set([
  "model_rate_limited",
  "model_unavailable",
  "model_dropped",
  "model_malformed_call",
]);

/** Names the cause and the cure. The error is not kept as a cause, since it may hold the key. */
export function explain(error: unknown, target: Target, exchange: Exchange): Problem {
  if (error instanceof Problem) return error;
  if (exchange.timedOut) {
    return failure(
      "model_timeout",
      `${target.label} said nothing for ${count(exchange.silenceSeconds, "second")}. Try again, choose a smaller model, or raise MODEL_TIMEOUT_SECONDS.`,
    );
  }
  if (exchange.refusal) return refused(exchange.refusal, target);
  const cause = codeOf(error) ?? messageOf(error);
  if (BROKEN.test(cause)) return dropped(target);
  const unreachableBy = UNREACHABLE.exec(cause);
  if (unreachableBy) return unreachable(target, codeOf(error) ?? unreachableBy[0]);
  // An error inside a stream that began well. Client libraries keep its JSON under `error`.
  const { code, error: reported } = isRecord(error) ? error : {};
  const body = isRecord(reported) ? JSON.stringify(reported) : messageOf(error);
  return refused({ status: typeof code === "number" ? code : 0, body }, target);
}

export function dropped(target: Target): Problem {
  return failure(
    "model_dropped",
    `The reply from ${serviceOf(target)} broke off before its end. Try again; if it recurs, check the network and that the model fits in memory.`,
  );
}

export function malformedCall({ label }: Target): Problem {
  return failure(
    "model_malformed_call",
    `${label} wrote a tool call that could not be read. Try again, or choose a larger model.`,
  );
}

export function lowCredit(target: Target): Problem {
  return failure(
    "model_no_credit",
    `The ${serviceOf(target)} account's credit is too low for a reply from ${target.model}. Add some, or choose a cheaper model.`,
  );
}

export function unreachable(target: Target, reason: string): Problem {
  const cure =
    target.api === "ollama"
      ? "Install it from https://ollama.com and run `ollama serve`, or correct OLLAMA_BASE_URL."
      : target.api === "compatible"
        ? "Start it, or correct its address (PROVIDER_BASE_URL)."
        : "Check this machine's network, or use a local model.";
  const name = target.api === "compatible" ? "The model server" : serviceOf(target);
  const where = new URL(target.url).host;
  return failure("model_unreachable", `${name} cannot be reached at ${where} (${reason}). ${cure}`);
}

export function notFound(target: Target): Problem {
  const cure =
    target.provider === "ollama"
      ? `Run \`ollama pull ${target.model}\`, or choose another.`
      : target.api === "compatible"
        ? "Check the name."
        : `Check the name, or try ${HOSTED[target.provider].suggested[0]}.`;
  return failure("model_not_found", `${serviceOf(target)} has no model "${target.model}". ${cure}`);
}

export function cannotCallTools({ label, api }: Target): Problem {
  const cure =
    api === "ollama"
      ? `Choose one that can: \`ollama pull ${DEFAULT_LOCAL_MODEL}\`.`
      : api === "compatible"
        ? "Choose one that can, and turn tool calling on in its server (llama.cpp: --jinja)."
        : "Choose one that can.";
  return failure("model_cannot_call_tools", `${label} does not call tools. ${cure}`);
}

export function failure(kind: string, detail: string): Problem {
  return new Problem(kind, detail, { status: 502 });
}

function refused({ status, body, retryAfterMs }: Refusal, target: Target): Problem {
  const service = serviceOf(target);
  const says = (pattern: RegExp) => pattern.test(body);
  const quoted = quote(body, target);
  const when = retryAfterMs && `in ${describeWait(retryAfterMs)}`;
  // First, since the parser quotes the model, which may have written anything.
  if (says(MALFORMED_CALL) && target.api === "ollama") return malformedCall(target);
  // A refusal of the key is not quoted: providers echo part of it.
  if (status === 401 || says(BAD_KEY)) return failure("model_unauthorized", keyRefused(target));
  if (says(LOW_CREDIT)) return lowCredit(target);
  if (status === 402 || says(NO_CREDIT)) {
    return failure(
      "model_no_credit",
      `The ${service} account has no credit left. Add some, or choose another model.`,
    );
  }
  if (status === 403) {
    return failure(
      "model_unauthorized",
      `${service} does not allow this account to use ${target.model}${quoted}. Check the account's plan and settings, or choose another model.`,
    );
  }
  if (status === 429 || says(RATE_LIMIT)) {
    return (
      spentQuota(body, target) ??
      failure(
        "model_rate_limited",
        `${service} is limiting this account's requests${quoted}. Try again ${when ?? "in a minute"}.`,
      )
    );
  }
  if (status === 413 || says(OVERFLOW)) {
    return failure(
      "context_overflow",
      `The conversation is too long for ${target.label}. Start a new thread or shorten the message; for a local model, set MODEL_CONTEXT_TOKENS to what it can hold.`,
    );
  }
  if (says(NO_TOOLS)) return cannotCallTools(target);
  if (status < 500 && says(NO_SUCH_MODEL)) return notFound(target);
  if (status === 404) {
    const cure =
      target.api === "compatible"
        ? "Check the address, which usually ends in /v1."
        : "Check the address and the account's settings, or choose another model.";
    return failure("model_error", `${service} answered with status 404${quoted}. ${cure}`);
  }
  if (status >= 500 || status === 408 || says(OVERLOADED)) {
    return failure(
      "model_unavailable",
      `${service} failed${status ? ` with status ${status}` : ""}${quoted}. Try again ${when ?? "shortly"}, or choose another model.`,
    );
  }
  return failure(
    "model_error",
    `${service} could not answer${quoted}. Try again, or choose another model.`,
  );
}

/** A limit that no short wait clears, whatever delay the refusal names. */
function spentQuota(body: string, target: Target): Problem | undefined {
  const service = serviceOf(target);
  if (NO_QUOTA.test(body)) {
    return failure(
      "model_no_quota",
      `This ${service} account's plan has no quota for ${target.model} (limit: 0). Turn on billing, or choose another model.`,
    );
  }
  const daily = DAILY_QUOTA.exec(body)?.[0];
  if (!daily) return undefined;
  return failure(
    "model_no_quota",
    `This ${service} account has used up today's quota (${cut(daily, 100)}). Turn on billing or add credit, choose another model, or try tomorrow.`,
  );
}

function keyRefused(target: Target): string {
  if (target.provider === "ollama") {
    return `Ollama is not signed in, which ${target.model} needs. Run \`ollama signin\`, or choose a local model.`;
  }
  const { keyVariable, keysUrl } = HOSTED[target.provider];
  return target.api === "compatible"
    ? `${serviceOf(target)} refused the key. Correct it in the page or in PROVIDER_API_KEY.`
    : `${serviceOf(target)} refused the key. Get one at ${keysUrl}, and correct it in the page or in ${keyVariable}.`;
}

export function serviceOf({ provider, api, url }: Target): string {
  if (provider === "ollama") return "Ollama";
  return api === "compatible" ? `The server at ${new URL(url).host}` : HOSTED[provider].name;
}

/** The service's own words, in brackets and without the key. A proxy's HTML page has none. */
function quote(body: string, { apiKey }: Target): string {
  const words = wordsOf(parseJson(body)) ?? (body.trimStart().startsWith("<") ? "" : body);
  const safe = apiKey ? words.replaceAll(apiKey, "[key]") : words;
  const line = cut(cleanText(safe).replace(/\s+/g, " ").trim(), 300).replace(/\.$/, "");
  return line && line !== "{}" ? ` (${line})` : "";
}

function wordsOf(body: unknown): string | undefined {
  if (isRecord(body)) return wordsOf(body.error ?? body.message ?? body.detail);
  return typeof body === "string" ? body : undefined;
}
