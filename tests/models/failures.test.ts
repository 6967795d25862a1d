import { expect, onTestFinished, test, vi } from "vitest";
import { KEY, startFakeProvider } from "../support/providers/index.ts";
import { cannotAfford } from "../support/providers/openrouter.ts";
import { ask, connect, modelsWith } from "./asking.ts";

const refusal = (status, message, more) => ({ status, body: { error: { message, ...more } } });
const geminiQuota = (quotaId, limit) =>
  refusal(429, `Quota exceeded for metric: free_tier_requests, limit: ${limit}. Retry in 1s.`, {
    details: [{ violations: [{ quotaId }] }, { retryDelay: "1s" }],
  });
const IN_THREE_HOURS = {
  date: "Wed, 21 Oct 2015 07:00:00 GMT",
  "retry-after": "Wed, 21 Oct 2015 10:00:00 GMT",
};

test.each([
  [
    "openai",
    { status: 429, body: { error: { code: "insufficient_quota" } } },
    "model_no_credit",
    /Add some/,
  ],
  ["openrouter", { status: 402, body: { error: { code: 402 } } }, "model_no_credit", /OpenRouter/],
  [
    "openai",
    { status: 404, body: { error: { code: "model_not_found" } } },
    "model_not_found",
    /Check the name/,
  ],
  [
    "anthropic",
    { status: 429, headers: { "retry-after": "600" } },
    "model_rate_limited",
    /Try again in 10 minutes/,
  ],
  ["openai", { status: 503, headers: IN_THREE_HOURS }, "model_unavailable", /in 3 hours/],
  [
    "google_genai",
    geminiQuota("GenerateRequestsPerDayPerProjectPerModel-FreeTier", 20),
    "model_no_quota",
    /today's quota \(GenerateRequestsPerDayPerProjectPerModel-FreeTier\).*billing/,
  ],
  [
    "google_genai",
    geminiQuota("GenerateRequestsPerMinutePerProjectPerModel-FreeTier", 0),
    "model_no_quota",
    /no quota for gemini-3.8-flash.*billing/,
  ],
  [
    "openrouter",
    refusal(429, "Rate limit exceeded: free-models-per-day. Add 10 credits to unlock more."),
    "model_no_quota",
    /\(free-models-per-day\)/,
  ],
  ["openrouter", cannotAfford(16_000, 312), "model_no_credit", /credit is too low/],
  [
    "openrouter",
    refusal(404, "No endpoints found matching your data policy (Free model training)."),
    "model_error",
    /\(No endpoints found matching your data policy/,
  ],
  [
    "openrouter",
    refusal(404, "No endpoints found that support image input"),
    "model_error",
    /support image input/,
  ],
  ["anthropic", refusal(404, "model: claude-sonnet-5-5"), "model_not_found", /Check the name/],
  [
    "google_genai",
    refusal(404, "models/gemini-3.8-flash is not found for API version v1beta"),
    "model_not_found",
    /Check the name/,
  ],
  ["compatible", refusal(404, "The model `scripted` does not exist."), "model_not_found", /name/],
  ["ollama", { status: 404, body: "404 page not found" }, "model_error", /\(404 page not found\)/],
  [
    "anthropic",
    { status: 413, body: { error: { type: "request_too_large" } } },
    "context_overflow",
    /new thread/,
  ],
  ["anthropic", { text: "I", finish: "refusal" }, "model_declined", /Reword/],
  [
    "anthropic",
    {
      chunks: [
        "Por",
        { type: "error", error: { type: "overloaded_error", message: "Overloaded" } },
      ],
    },
    "model_unavailable",
    /\(Overloaded\)/,
  ],
  [
    "openai",
    {
      chunks: [
        "Por",
        {
          type: "response.failed",
          response: { error: { code: "server_error", message: "It broke." } },
        },
      ],
      cut: true,
    },
    "model_unavailable",
    /\(It broke\)/,
  ],
  [
    "openai",
    {
      chunks: [{ type: "error", code: "context_length_exceeded", message: "Too much." }],
      cut: true,
    },
    "context_overflow",
    /new thread/,
  ],
  ["google_genai", { finish: "SAFETY" }, "model_declined", /SAFETY/],
  [
    "google_genai",
    { status: 429, body: { error: { message: "Quota.", details: [{ retryDelay: "90s" }] } } },
    "model_rate_limited",
    /\(Quota\). Try again in 90 seconds/,
  ],
  [
    "openrouter",
    { chunks: ["Por", { error: { code: 502, message: "Upstream left" } }] },
    "model_unavailable",
    /Upstream left/,
  ],
  [
    "ollama",
    { chunks: ["Por", { error: "runner has stopped" }] },
    "model_error",
    /runner has stopped/,
  ],
  [
    "ollama",
    { status: 401, body: { error: "unauthorized" } },
    "model_unauthorized",
    /ollama signin/,
  ],
  [
    "ollama",
    { status: 403, body: { error: "ollama cloud is disabled" } },
    "model_unauthorized",
    /cloud is disabled/,
  ],
  [
    "ollama",
    { status: 404, body: { error: "model not found" } },
    "model_not_found",
    /ollama pull qwen3.5:9b/,
  ],
  [
    "compatible",
    { status: 500, body: { error: { message: "tools param requires --jinja flag" } } },
    "model_cannot_call_tools",
    /--jinja/,
  ],
  ["compatible", { status: 404, body: "<html>Not here</html>" }, "model_error", /ends in \/v1/],
])("%s names the cause and cure of %j, and does not try again", async (api, reply, kind, cure) => {
  const { fake, model } = await connect(api);
  fake.script(reply);
  const { problem } = await ask(model);
  expect(problem).toMatchObject({ kind, message: expect.stringMatching(cure) });
  expect(fake.requests).toHaveLength(1);
});

test.each([
  ["compatible", "openai:any"],
  ["anthropic", "anthropic:claude-sonnet-5-5"],
  ["mistralai", "mistralai:mistral-small-latest"],
  ["google_genai", "google_genai:gemini-3.8-flash"],
  ["openrouter", "openrouter:openai/gpt-6-luna"],
  ["ollama", "ollama:qwen3.5:9b"],
])("a choice with its own address (%s) is sent none of the server's keys", async (api, model) => {
  const fake = await startFakeProvider(api);
  onTestFinished(fake.close);
  onTestFinished(() => void vi.unstubAllEnvs());
  const providers = [
    "PROVIDER",
    "OPENAI",
    "ANTHROPIC",
    "MISTRAL",
    "GEMINI",
    "GOOGLE",
    "OPENROUTER",
  ];
  const env = {
    ...Object.fromEntries(providers.map((name) => [`${name}_API_KEY`, KEY])),
    ANTHROPIC_AUTH_TOKEN: KEY,
    OPENAI_CUSTOM_HEADERS: `x-gateway-key: ${KEY}`,
  };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  fake.script("Hello.");
  await ask(
    await modelsWith({ ...fake.env, ...env, PROVIDER_MODEL: model }).chat({
      model,
      baseUrl: fake.url,
    }),
  );
  expect(fake.requests).toHaveLength(1);
  expect(JSON.stringify(fake.received)).not.toContain(KEY);
});
