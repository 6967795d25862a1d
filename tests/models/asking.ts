import { HumanMessage, ToolMessage } from "@langchain/core/messages";
import { onTestFinished } from "vitest";
import { loadConfig } from "../../src/config/index.ts";
import { createModels } from "../../src/models/index.ts";
import { startLoopback } from "../support/loopback.ts";
import { startFakeProvider } from "../support/providers/index.ts";

export const GEOCODE = {
  name: "geocode",
  description: "Finds a place.",
  parameters: { type: "object", properties: { place: { type: "string" } }, required: ["place"] },
};

export const modelsWith = (env) => createModels(loadConfig({ OFFLINE: "1", ...env }));
export const note = (content) => new HumanMessage({ content, name: "context" });
export const geocode = (place) => ({ name: "geocode", arguments: { place } });

export const resultsFor = (message) =>
  message.tool_calls.map(
    ({ id, args }) => new ToolMessage({ tool_call_id: id, content: `Found ${args.place}.` }),
  );

/** A provider's fake for the length of one test, and a model that talks to it. */
export async function connect(api, env = {}) {
  const fake = await startFakeProvider(api);
  onTestFinished(fake.close);
  return { fake, model: await modelsWith({ ...fake.env, ...env }).chat() };
}

export function streamOf(model, request = {}) {
  return model.stream({
    system: "Be exact.",
    messages: [new HumanMessage("Where is Porto?")],
    tools: [GEOCODE],
    cacheKey: "thread-1",
    signal: new AbortController().signal,
    ...request,
  });
}

/** One whole reply. A failure comes back as `problem`, beside whatever was streamed before it. */
export async function ask(model, request) {
  const events = [];
  let problem = null;
  try {
    for await (const event of streamOf(model, request)) events.push(event);
  } catch (error) {
    problem = error;
  }
  const deltas = (type, id) =>
    events.filter((event) => event.type === type && event.id === id).map(({ delta }) => delta);
  const calls = events
    .filter(({ type }) => type === "call")
    .map(({ id, name }) => ({ id, name, json: deltas("arguments", id).join("") }));
  const { message, usage } = events.find(({ type }) => type === "done") ?? {};
  return { events, text: deltas("text").join(""), calls, message, usage, problem };
}

/** The address of a server that was just stopped. */
export async function deadAddress() {
  const server = await startLoopback(() => new Response());
  await server.close();
  return server.url;
}
