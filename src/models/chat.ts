import { HumanMessage } from "@langchain/core/messages";
import { cleanJson, cleanText } from "../base/text.ts";
import { MAX_WAIT_MS, waitFor } from "../base/waiting.ts";
import type { ChatEvent, ChatRequest, ToolSchema } from "./chat-model.ts";
import { Exchange } from "./exchange.ts";
import { explain, lowCredit, PASSING, serviceOf } from "./failures.ts";
import { orderly, safeName, senderOf, splitNote, withPostscript } from "./history.ts";
import { loadProvider } from "./providers/index.ts";
import type { FinishedReply, Prompt } from "./providers/provider.ts";
import { Reply } from "./reply.ts";
import { portableSchema } from "./schemas.ts";
import type { Target } from "./target.ts";

const RETRIES = 2;
const FIRST_PAUSE_MS = 400;

export interface Limits {
  contextTokens: number;
  silenceSeconds: number;
}

export function streamChat(
  target: Target,
  limits: Limits,
  { system, messages, advice, tools, cacheKey, signal }: ChatRequest,
): AsyncGenerator<ChatEvent> {
  const { turns, note } = splitNote(messages);
  const history = orderly(turns, senderOf(target));
  const postscript = { note, advice: advice && cleanText(advice) };
  const prompt: Prompt = {
    system: cleanText(system),
    messages: history.flatMap((each) =>
      each === history.at(-1) ? withPostscript(each, postscript, target.model) : each,
    ),
    postscript,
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

/**
 * Tries again after a failure that may pass. Once part of a reply has gone out it does so only for
 * a malformed call, as the words before that were whole, and another sample may parse.
 */
async function* streamPrompt(
  target: Target,
  asked: Prompt,
  { names = new Map(), silenceSeconds, signal }: StreamOptions,
): AsyncGenerator<ChatEvent> {
  const provider = await loadProvider(target.api);
  let prompt = asked;
  let said = "";
  const keep = (reply: FinishedReply) =>
    JSON.parse(JSON.stringify({ sender: senderOf(target), ...provider.keep?.(reply, prompt) }));

  for (let retries = 0; ; ) {
    const exchange = new Exchange(silenceSeconds, signal);
    const reply = new Reply(target, names, said);
    try {
      signal.throwIfAborted();
      for await (const chunk of exchange.watch(() => provider.open(target, prompt, exchange))) {
        yield* reply.read(chunk);
      }
      // Some client libraries end quietly when they are stopped.
      if (exchange.timedOut || signal.aborted) throw exchange.signal.reason;
      return yield* reply.end(keep);
    } catch (error) {
      signal.throwIfAborted();
      const revised = exchange.refusal && provider.revise?.(prompt, exchange.refusal);
      if (revised) {
        prompt = revised;
        continue;
      }
      const problem = explain(error, target, exchange);
      if (problem.kind === "model_cut_short" && prompt.affordableTokens) throw lowCredit(target);
      const isMalformed = problem.kind === "model_malformed_call";
      // The calls that did parse are run, and the model goes on from their results.
      if (isMalformed && reply.hasCalls) return yield* reply.finish(keep);
      const hasBegun = reply.hasCalls || reply.text !== said;
      const pauseMs =
        exchange.refusal?.retryAfterMs ?? FIRST_PAUSE_MS * 2 ** retries * (1 + Math.random() / 2);
      const mayPass = PASSING.has(problem.kind) && pauseMs <= MAX_WAIT_MS;
      if ((hasBegun && !isMalformed) || !mayPass || retries++ === RETRIES) throw problem;
      said = reply.text;
      if (!isMalformed) await waitFor(serviceOf(target), pauseMs, signal);
    }
  }
}
