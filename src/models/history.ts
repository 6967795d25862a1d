import { createHash } from "node:crypto";
import { AIMessage, type BaseMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import { cleanJson, cleanText } from "../base/text.ts";
import type { Target } from "./target.ts";

/** Stands between tool results and the next question when a turn ended with no answer. */
const NO_ANSWER = "(No answer was given.)";

/** Parts the conversation from the note of what changes between calls, which ends a request. */
export function splitNote(messages: BaseMessage[]): { turns: BaseMessage[]; note?: string } {
  const last = messages.at(-1);
  if (last?.type !== "human" || last.name !== "context") return { turns: messages };
  return { turns: messages.slice(0, -1), note: cleanText(last.text) };
}

/** What is added to the last message of a request. */
export interface Postscript {
  note?: string;
  advice?: string;
}

/** The name of the message that holds advice, which is no new question. */
export const ADVICE = "advice";

/**
 * As a message of its own, a postscript would break role order and end the model's turn of thought.
 * Claude rightly takes no orders from a tool's result, so it alone is advised after the result.
 */
export function withPostscript(
  message: BaseMessage,
  { note, advice }: Postscript,
  model: string,
): BaseMessage[] {
  const isResult = ToolMessage.isInstance(message);
  const apart = isResult && advice && /claude/i.test(model) ? [advice] : [];
  const after = apart.map((content) => new HumanMessage({ content, name: ADVICE }));
  const inside = [note, !apart.length && advice].filter(Boolean).join("\n");
  if (!inside) return [message, ...after];
  const context = `<context>\n${inside}\n</context>`;
  // Small models answer whatever comes last, so a question does.
  if (!isResult) return [new HumanMessage(`${context}\n\n${message.text}`)];
  const content = `${message.text}\n\n${context}`;
  const { name, tool_call_id } = message;
  return [new ToolMessage({ content, name, tool_call_id }), ...after];
}

/** Marks a reply's own fields with where they came from. An address may hold a secret. */
export function senderOf({ label, url }: Target): string {
  return digest(`${label} ${url}`);
}

/**
 * A copy that obeys the strictest provider: it opens with the user, user and assistant take turns,
 * nothing is empty, and every name and id is one that all of them accept. A reply keeps its own
 * fields only if it came from `sender`.
 */
export function orderly(messages: BaseMessage[], sender: string): BaseMessage[] {
  const copy: BaseMessage[] = [];
  const toolNames = new Map<string | undefined, string>();

  for (const message of messages) {
    const previous = copy.at(-1);
    const text = cleanText(message.text);
    const joined = () => [copy.pop()?.text, text].filter(Boolean).join("\n\n");

    if (ToolMessage.isInstance(message)) {
      const tool_call_id = safeId(message.tool_call_id);
      const name = toolNames.get(tool_call_id);
      copy.push(new ToolMessage({ content: text || "(empty)", name, tool_call_id }));
    } else if (AIMessage.isInstance(message)) {
      const tool_calls = (message.tool_calls ?? []).map(({ id = "", name, args }) => ({
        id: safeId(id),
        name: safeName(name),
        args: JSON.parse(cleanJson(args)),
      }));
      if (!text.trim() && !tool_calls.length) continue;
      for (const { id, name } of tool_calls) toolNames.set(id, name);
      if (!previous) copy.push(new HumanMessage("(The conversation so far.)"));
      const content = previous?.type === "ai" ? joined() : text.trim();
      const own = message.additional_kwargs;
      const additional_kwargs = own.sender === sender ? own : {};
      copy.push(new AIMessage({ content, tool_calls, additional_kwargs }));
    } else if (text.trim()) {
      if (previous?.type === "tool") copy.push(new AIMessage(NO_ANSWER));
      copy.push(new HumanMessage(previous?.type === "human" ? joined() : text));
    }
  }
  if (!copy.length || copy.at(-1)?.type === "ai") copy.push(new HumanMessage("(Go on.)"));
  return copy;
}

/** Outside servers name tools as they like. The digest keeps two changed names apart. */
export function safeName(name: string): string {
  if (/^[A-Za-z_][\w-]{0,63}$/.test(name)) return name;
  return `${name.replace(/^[^A-Za-z_]|[^\w-]/g, "_").slice(0, 54)}_${digest(name)}`;
}

function safeId(id: string): string {
  return /^[A-Za-z\d]{9}$/.test(id) ? id : digest(id);
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 9);
}
