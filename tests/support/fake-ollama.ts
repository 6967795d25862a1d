import { argumentText, pieces, startScript, toolFault } from "./model-script.ts";

const line = (frame) => `${JSON.stringify(frame)}\n`;
const refusal = (status, error) => ({ status, body: { error } });
const isCloud = (name) => /[:-]cloud$/.test(name);

/**
 * Ollama, with the given models: `{ "qwen3.5:9b": ["tools", "vision"] }`. Its chat route is
 * scripted as in model-script.ts. A test may change `models`, `library` (what can be pulled) and
 * `signedIn` (needed by `:cloud` tags, which are never listed).
 */
export async function startFakeOllama(models = { "qwen3.5:9b": ["tools", "vision", "thinking"] }) {
  const find = (name) => fake.models[name] ?? fake.models[`${name}:latest`];
  const missing = (name) => refusal(404, `model '${name}' not found`);

  /** A model that can think does unless told not to, and gpt-oss does even then. */
  const thinks = (model, think) =>
    find(model).includes("thinking") && (think !== false || model.startsWith("gpt-oss"));

  function refuse({ model, messages, tools = [], options, truncate, think }) {
    if (!find(model)) return missing(model);
    if (isCloud(model) && !fake.signedIn) return refusal(401, "unauthorized");
    if (tools.length && !find(model).includes("tools")) {
      return refusal(400, `registry.ollama.ai/library/${model} does not support tools`);
    }
    const calls = messages.flatMap((message) => message.tool_calls ?? []);
    const fault = [
      ...tools.map((tool) => toolFault(tool.function.name, tool.function.parameters)),
      calls.some((call) => typeof call.function.arguments !== "object") &&
        "cannot unmarshal string",
      thinks(model, think) &&
        messages
          .slice(messages.findLastIndex(({ role }) => role === "user"))
          .some((message) => message.tool_calls?.length && !message.thinking) &&
        "a call of this turn came back without its thinking",
      messages.some(({ images }) => images?.some((image) => image.startsWith("data:"))) &&
        "illegal base64 data at input byte 4",
      truncate === false &&
        messages.map(({ content }) => content).join("").length / 4 > (options?.num_ctx ?? 4096) &&
        "the input length exceeds the context length",
    ].find(Boolean);
    return fault && refusal(400, fault);
  }

  function frames(reply, { model, think }) {
    const { chunks, calls, finish = "stop" } = reply;
    const { thinking = thinks(model, think) ? "Let me see." : "" } = reply;
    const frame = (fields) => ({
      model,
      message: { role: "assistant", content: "", ...fields },
      done: false,
    });
    const toolCall = (call, index) => ({
      id: `call_ab12cd3${index}`,
      function: { index, name: call.name, arguments: JSON.parse(argumentText(call)) },
    });
    const counts = { prompt_eval_count: 100, eval_count: 20 };
    return {
      opening: [
        ...pieces(thinking).map((piece) => frame({ thinking: piece })),
        ...chunks.map((chunk) => (typeof chunk === "string" ? frame({ content: chunk }) : chunk)),
        ...calls.map((call, index) => frame({ tool_calls: [toolCall(call, index)] })),
      ],
      closing: [{ ...frame({}), done: true, done_reason: finish, ...counts }],
    };
  }

  function tags() {
    const names = Object.keys(fake.models).filter((name) => !isCloud(name));
    const entry = (name) => ({ name, model: name, size: 5e9, digest: `${name}:${find(name)}` });
    return Response.json({ models: names.map(entry) });
  }

  function show({ model }) {
    if (!find(model)) return Response.json(missing(model).body, { status: 404 });
    return Response.json({
      capabilities: ["completion", ...find(model)],
      model_info: { "general.architecture": "fake", "fake.context_length": 32_768 },
    });
  }

  function pull({ model, name = model }) {
    const layer = (digest, total, completed) => ({
      status: `pulling ${digest}`,
      digest,
      total,
      completed,
    });
    const steps = fake.library[name]
      ? [
          layer("a1", 1000),
          layer("a1", 1000, 400),
          layer("a1", 1000, 1000),
          layer("b2", 24, 24),
          { status: "success" },
        ]
      : [{ error: "pull model manifest: file does not exist" }];
    if (fake.library[name]) fake.models[name] = fake.library[name];
    return new Response([{ status: "pulling manifest" }, ...steps].map(line).join(""));
  }

  const fake = await startScript({
    path: /^\/api\/chat$/,
    contentType: "application/x-ndjson",
    encode: line,
    refuse,
    frames,
    async other(request) {
      const route = { "/api/tags": tags, "/api/show": show, "/api/pull": pull }[
        new URL(request.url).pathname
      ];
      return route?.(request.method === "POST" ? await request.json() : {});
    },
  });
  return Object.assign(fake, {
    env: { OLLAMA_BASE_URL: fake.url },
    models: { ...models },
    library: { "qwen3.5:9b": ["tools", "vision"] },
    signedIn: true,
  });
}
