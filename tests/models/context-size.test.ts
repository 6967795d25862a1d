import { expect, onTestFinished, test } from "vitest";
import { startLoopback } from "../support/loopback.ts";
import { modelsWith } from "./asking.ts";

const listing = (id, fields) => ({
  "/v1/models": {
    data: [
      { id: "another", context_length: 1 },
      { id, ...fields },
    ],
  },
});

test.each([
  ["openai:local", { "/props": { default_generation_settings: { n_ctx: 8192 } } }, 8192],
  ["openai:qwen", listing("qwen", { max_model_len: 40_960 }), 40_960],
  ["openrouter:z-ai/glm", listing("z-ai/glm", { context_length: 202_752 }), 202_752],
  ["openrouter:z-ai/glm", {}, 128_000],
  ["openai:gpt-oss-20b", {}, 20_000],
  ["openai:gpt-6-luna", {}, 272_000],
  ["anthropic:claude-sonnet-5-5", {}, 1_000_000],
  ["anthropic:claude-sonnet-4-6", {}, 1_000_000],
  ["anthropic:claude-haiku-4-5-20251001", {}, 200_000],
  ["openrouter:anthropic/claude-sonnet-4.5", {}, 200_000],
  ["google_genai:gemini-3.8-flash", {}, 1_000_000],
  ["mistralai:mistral-medium-latest", {}, 128_000],
])("%s, whose server says %j, holds %d tokens", async (model, routes, tokens) => {
  const server = await startLoopback(({ url }) => {
    const body = routes[new URL(url).pathname];
    return body ? Response.json(body) : new Response("Not found", { status: 404 });
  });
  onTestFinished(server.close);
  const models = modelsWith({ MODEL_CONTEXT_TOKENS: "20000" });
  const choice = { model, baseUrl: `${server.url}/v1` };
  expect((await models.chat(choice)).contextTokens).toBe(tokens);

  const asked = server.requests.length;
  await models.chat(choice);
  expect(server.requests).toHaveLength(asked);
});
