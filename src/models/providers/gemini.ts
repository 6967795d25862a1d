import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import { ChatGoogleGenerativeAI } from "@langchain/google-genai";
import { isRecord } from "../../base/json.ts";
import { messageOf } from "../../base/problem.ts";
import type { Exchange, Refusal } from "../exchange.ts";
import { NO_KEY, type Provider, withSystem } from "./provider.ts";

/** Where LangChain keeps each call's thought signature, by call id. */
const SIGNATURES = "__gemini_function_call_thought_signatures__";
const UNSIGNED = "skip_thought_signature_validator";

interface Turn {
  role: string;
  parts: unknown[];
}

interface Piece {
  candidates?: { content?: Partial<Turn>; finishReason?: string }[];
  promptFeedback?: { blockReason?: string };
}

/** The part of Google's client that LangChain calls. It takes no `fetch` of ours. */
interface Client {
  generateContentStream(
    request: { contents: Turn[] },
    options: { signal: AbortSignal },
  ): Promise<{ stream: AsyncIterable<Piece>; response: Promise<unknown> }>;
}

class ChatGemini extends ChatGoogleGenerativeAI {
  /** LangChain goes by a list of names that newer models are missing from. */
  override get _isMultimodalModel(): boolean {
    return true;
  }
}

export const gemini: Provider = {
  open({ model, url, apiKey }, { system, messages, tools }, exchange) {
    const chat = new ChatGemini({ model, apiKey: apiKey ?? NO_KEY, baseUrl: url, maxRetries: 0 });
    mend(Reflect.get(chat, "client"), exchange);
    const functionDeclarations = tools.map(({ name, description, parameters }) => ({
      name,
      description,
      parametersJsonSchema: parameters,
    }));
    return chat.stream(withSystem(system, messages.map(signed)), {
      tools: tools.length ? [{ functionDeclarations }] : undefined,
    });
  },

  keep({ chunks, calls }) {
    const given = Object.assign({}, ...chunks.map((chunk) => chunk.additional_kwargs[SIGNATURES]));
    const ours = calls.map(({ id, providerId = "" }) => [id, given[providerId]]);
    return { [SIGNATURES]: Object.fromEntries(ours) };
  },
};

function signed(message: BaseMessage): BaseMessage {
  if (!AIMessage.isInstance(message)) return message;
  const { content, tool_calls = [], additional_kwargs } = message;
  const given = Object(additional_kwargs[SIGNATURES]);
  const signatures = Object.fromEntries(
    tool_calls.map(({ id = "" }) => [id, given[id] ?? UNSIGNED]),
  );
  return new AIMessage({ content, tool_calls, additional_kwargs: { [SIGNATURES]: signatures } });
}

function mend(client: Client, exchange: Exchange): void {
  const send = client.generateContentStream.bind(client);
  client.generateContentStream = async (request) => {
    try {
      const contents = joinTurns(request.contents);
      const { stream, response } = await send(
        { ...request, contents },
        { signal: exchange.signal },
      );
      // LangChain ignores this promise, whose rejection on a broken stream would end the process.
      response.catch(() => {});
      return { stream: withEndings(stream), response };
    } catch (error) {
      exchange.refusal = refusalOf(error);
      throw error;
    }
  };
}

/** The results of parallel calls must share one turn. */
function joinTurns(turns: Turn[]): Turn[] {
  const joined: Turn[] = [];
  for (const { role, parts } of turns) {
    const last = joined.at(-1);
    if (last?.role === role) last.parts.push(...parts);
    else joined.push({ role, parts: [...parts] });
  }
  return joined;
}

/** LangChain skips a piece with no content, and with it the reason why a reply was blocked. */
async function* withEndings(pieces: AsyncIterable<Piece>): AsyncGenerator<Piece> {
  for await (const piece of pieces) {
    const candidate = piece.candidates?.[0] ?? { finishReason: piece.promptFeedback?.blockReason };
    const content = { role: "model", parts: candidate.content?.parts ?? [] };
    yield { ...piece, candidates: [{ ...candidate, content }] };
  }
}

function refusalOf(error: unknown): Refusal | undefined {
  if (!isRecord(error) || typeof error.status !== "number") return undefined;
  // The client writes `…: [429 Too Many Requests] The message. [{"the": "details"}]`.
  const [, body = "", details = ""] =
    /\[\d{3} [^\]]*\] (.*?)( \[\{.*)?$/s.exec(messageOf(error)) ?? [];
  const seconds = /"retryDelay":"([\d.]+)s"/.exec(details)?.[1];
  return { status: error.status, body, retryAfterMs: Number(seconds) * 1000 || undefined };
}
