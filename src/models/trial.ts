import { AIMessage, type BaseMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import type { ChatModel } from "./chat-model.ts";
import { failure } from "./failures.ts";

const TOOL = {
  name: "get_elevation",
  description: "The height of a town above the sea.",
  parameters: {
    type: "object",
    properties: { town: { type: "string", description: "The town's name." } },
    required: ["town"],
  },
};

/** Takes a model through one tool call and its result. Throws a Problem that names the fault. */
export async function tryToolCalling(model: ChatModel, signal: AbortSignal): Promise<void> {
  const question = new HumanMessage("How high is Quito? Use the tool.");
  const reply = await ask(model, [question], signal);
  const calls = reply.tool_calls ?? [];
  if (!calls.some(({ name, args }) => name === TOOL.name && /quito/i.test(`${args.town}`))) {
    const fault = calls.length
      ? "called a test tool wrongly"
      : "answered without calling a test tool";
    throw failure(
      "model_cannot_call_tools",
      `${model.label} ${fault}. Choose a larger model, or one that was trained to call tools.`,
    );
  }
  const results = calls.map(
    ({ id = "" }) => new ToolMessage({ tool_call_id: id, content: "2,850 m" }),
  );
  const answer = await ask(model, [question, reply, ...results], signal);
  if (answer.text.trim() || answer.tool_calls?.length) return;
  throw failure(
    "model_cannot_call_tools",
    `${model.label} called a test tool, but said nothing once it had the result. Update its server, or choose another model.`,
  );
}

async function ask(model: ChatModel, messages: BaseMessage[], signal: AbortSignal) {
  const system = "Take every fact from a tool. Answer in one sentence.";
  let reply = new AIMessage("");
  for await (const event of model.stream({
    system,
    messages,
    tools: [TOOL],
    cacheKey: "trial",
    signal,
  })) {
    if (event.type === "done") reply = event.message;
  }
  return reply;
}
