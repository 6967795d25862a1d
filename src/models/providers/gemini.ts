import { AIMessage, type BaseMessage, ToolMessage } from "@langchain/core/messages";
import { ChatGoogleGenerativeAI } from "@langchain/google-genai";
import { isRecord, parseJson } from "../../base/json.ts";
import { messageOf } from "../../base/problem.ts";
import type { Exchange, Refusal } from "../exchange.ts";
import { NO_KEY, type Provider, UNSIGNED, withSystem } from "./provider.ts";

/** Where LangChain keeps each call's thought signature, by call id. */
const SIGNATURES = "__gemini_function_call_thought_signatures__";

interface Part {
  functionCall?: { id?: string };
  functionResponse?: { id?: string };
  thoughtSignature?: string;
}

interface Turn {
  role: string;
  parts: Part[];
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
    mend(Reflect.get(chat, "client"), messages, exchange);
    const functionDeclarations = tools.map(({ name, description, parameters }) => ({
      name,
      description,
      parametersJsonSchema: parameters,
    }));
    return chat.stream(withSystem(system, messages), {
      tools: tools.length ? [{ functionDeclarations }] : undefined,
    });
  },

  keep({ chunks, calls }) {
    const given = Object.assign({}, ...chunks.map((chunk) => chunk.additional_kwargs[SIGNATURES]));
    const own = calls.map(({ id, providerId = "" }) => [
      id,
      { id: providerId, signature: given[providerId] },
    ]);
    return { calls: Object.fromEntries(own) };
  },
};

/**
 * Gives each call and result Gemini's own id, which LangChain leaves out, and each call its
 * signature. Without the ids, Gemini answers with nothing.
 */
function restoreCalls(turns: Turn[], messages: BaseMessage[]): void {
  const replies = messages.filter(AIMessage.isInstance);
  const own: Record<string, { id: string; signature?: string }> = Object.assign(
    {},
    ...replies.map((reply) => reply.additional_kwargs.calls),
  );
  const callIds = replies.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id));
  const resultIds = messages.filter(ToolMessage.isInstance).map((result) => result.tool_call_id);
  for (const part of turns.flatMap((turn) => turn.parts)) {
    const marked = part.functionCall ?? part.functionResponse;
    if (!marked) continue;
    const ours = (part.functionCall ? callIds : resultIds).shift() ?? "";
    marked.id = own[ours]?.id || ours;
    if (part.functionCall) part.thoughtSignature = own[ours]?.signature ?? UNSIGNED;
  }
}

function mend(client: Client, messages: BaseMessage[], exchange: Exchange): void {
  const send = client.generateContentStream.bind(client);
  client.generateContentStream = async (request) => {
    try {
      const contents = joinTurns(request.contents);
      restoreCalls(contents, messages);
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
  const [, message = "", details = ""] =
    /\[\d{3} [^\]]*\] (.*?)( \[\{.*)?$/s.exec(messageOf(error)) ?? [];
  const seconds = /"retryDelay":"([\d.]+)s"/.exec(details)?.[1];
  const body = JSON.stringify({ error: { message, details: parseJson(details) } });
  return { status: error.status, body, retryAfterMs: Number(seconds) * 1000 || undefined };
}
