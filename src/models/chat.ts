import { setTimeout as sleep } from "node:timers/promises";
import { HumanMessage } from "@langchain/core/messages";
import { cleanJson, cleanText } from "../base/text.ts";
import type { ChatEvent, ChatRequest, ToolSchema } from "./chat-model.ts";
import { Exchange } from "./exchange.ts";
import { explain, PASSING } from "./failures.ts";
import { orderly, safeName, splitNote, withNote } from "./history.ts";
import { loadProvider } from "./providers/index.ts";
import type { Prompt } from "./providers/provider.ts";
import { Reply } from "./reply.ts";
import { portableSchema } from "./schemas.ts";
import type { Target } from "./target.ts";

const RETRIES = 2;
const FIRST_PAUSE_MS = 400;
/** Past this, the user is better told of the limit than kept waiting. */
const MAX_PAUSE_MS = 30_000;

export interface Limits {
  contextTokens: number;
  silenceSeconds: number;
}

export function streamChat(
  target: Target,
  limits: Limits,
  { system, messages, tools, cacheKey, signal }: ChatRequest,
): AsyncGenerator<ChatEvent> {
  const { turns, note } = splitNote(messages);
  const history = orderly(turns);
  const prompt: Prompt = {
    system: cleanText(system),
    messages: history.map((each) => (each === history.at(-1) ? withNote(each, note) : each)),
    note,
    tools: tools.map(({ name, description, parameters }) => ({
      name: safeName(name),
      description: cleanText(description),
      parameters: sendable(parameters),
    })),
    cacheKey,
    contextTokens: limits.contextTokens,
  };
  const names = new Map(tools.map(({ name }) => [safeName(name), name]));
  return streamPrompt(target, prompt, { names, signal, silenceSeconds: limits.silenceSeconds });
}

const sendables = new WeakMap<object, ToolSchema["parameters"]>();

/** Worked out once for each schema, since the same tools go with every call. */
function sendable(schema: ToolSchema["parameters"]): ToolSchema["parameters"] {
  const known = sendables.get(schema) ?? JSON.parse(cleanJson(portableSchema(schema)));
  sendables.set(schema, known);
  return known;
}

/** The pictures are `data:` URLs. */
export async function askAboutPictures(
  target: Target,
  { contextTokens, silenceSeconds }: Limits,
  { text, urls, signal }: { text: string; urls: string[]; signal: AbortSignal },
): Promise<string> {
  const pictures = urls.map((url) => ({ type: "image_url", image_url: { url } }));
  const messages = [new HumanMessage({ content: [...pictures, { type: "text", text }] })];
  const prompt = { system: "", messages, tools: [], contextTokens };
  let answer = "";
  for await (const event of streamPrompt(target, prompt, { silenceSeconds, signal })) {
    if (event.type === "text") answer += event.delta;
  }
  return answer;
}

interface StreamOptions {
  /** Each tool's own name, by the name in the prompt. */
  names?: ReadonlyMap<string, string>;
  silenceSeconds: number;
  signal: AbortSignal;
}

/** Tries again after a failure that may pass, but never once part of a reply has gone out. */
async function* streamPrompt(
  target: Target,
  prompt: Prompt,
  { names = new Map(), silenceSeconds, signal }: StreamOptions,
): AsyncGenerator<ChatEvent> {
  const provider = await loadProvider(target.api);
  for (let attempt = 0; ; attempt++) {
    const exchange = new Exchange(silenceSeconds, signal);
    const reply = new Reply(target, names);
    let hasBegun = false;
    try {
      signal.throwIfAborted();
      for await (const chunk of exchange.watch(() => provider.open(target, prompt, exchange))) {
        for (const event of reply.read(chunk)) {
          hasBegun = true;
          yield event;
        }
      }
      // Some client libraries end quietly when they are stopped.
      if (exchange.timedOut || signal.aborted) throw exchange.signal.reason;
      for (const event of reply.end(provider, prompt.note)) {
        hasBegun = true;
        yield event;
      }
      return;
    } catch (error) {
      signal.throwIfAborted();
      const problem = explain(error, target, exchange);
      const pauseMs =
        exchange.refusal?.retryAfterMs ?? FIRST_PAUSE_MS * 2 ** attempt * (1 + Math.random() / 2);
      const mayPass = PASSING.has(problem.kind) && pauseMs <= MAX_PAUSE_MS;
      if (hasBegun || !mayPass || attempt === RETRIES) throw problem;
      await sleep(pauseMs, undefined, { signal });
    }
  }
}
