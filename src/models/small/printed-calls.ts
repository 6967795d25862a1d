import { isRecord, parseJson } from "../../base/json.ts";
import { unfinishedMarker } from "../thinking-filter.ts";

export interface PrintedCall {
  name: string;
  json: string;
}

/** Markers of the call formats of Qwen, Mistral and Llama. They count at the start of a line. */
const MARKERS = ["<tool_call>", "<function=", "[TOOL_CALLS]", "<|python_tag|>"];
/** After a few words, small models also print a call as a paragraph of bare JSON. */
const LINE_OPENINGS = [...MARKERS.map((marker) => `\n${marker}`), '\n\n{"name":'];
/** Other JSON counts only as the whole reply: after prose it is an example. */
const REPLY_OPENINGS = [...MARKERS, '{"', "{ ", "{\n", "[{", "[\n", "```json", "```\n{", "```tool"];
const PARAMETER = /<parameter=([\w-]+)>(.*?)<\/parameter>/gs;

/** Holds back text that may be a tool call which the server failed to parse. */
export class PrintedCallFilter {
  readonly #offered: ReadonlySet<string>;
  #pending = "";
  #state: "opening" | "passing" | "holding" = "opening";

  constructor(offered: Iterable<string>) {
    this.#offered = new Set(offered);
  }

  push(delta: string): string {
    if (!this.#offered.size) return delta;
    this.#pending += delta;
    if (this.#state === "opening") {
      if (REPLY_OPENINGS.some((each) => this.#pending.startsWith(each))) this.#state = "holding";
      else if (REPLY_OPENINGS.some((each) => each.startsWith(this.#pending))) return "";
      else this.#state = "passing";
    }
    if (this.#state === "holding") return "";

    const found = LINE_OPENINGS.map((each) => this.#pending.indexOf(each)).filter((at) => at >= 0);
    if (found.length) this.#state = "holding";
    const length = found.length
      ? Math.min(...found)
      : this.#pending.length - unfinishedMarker(this.#pending, LINE_OPENINGS);
    const text = this.#pending.slice(0, length);
    this.#pending = this.#pending.slice(length);
    return text;
  }

  /**
   * What was held: calls if it, or its first paragraph, is nothing but calls of offered tools, and
   * else text. Words after a call can only be a guess at its result.
   */
  end(): { text: string; calls: PrintedCall[] } {
    const held = this.#pending.trim();
    const calls = this.#callsIn(held) ?? this.#callsIn(held.split("\n\n")[0] ?? "");
    return calls ? { text: "", calls } : { text: this.#pending, calls: [] };
  }

  #callsIn(text: string): PrintedCall[] | undefined {
    const found = parseCalls(text);
    const calls = found
      .filter((call) => call !== undefined)
      .filter(({ name }) => this.#offered.has(name));
    return calls.length > 0 && calls.length === found.length ? calls : undefined;
  }
}

function parseCalls(text: string): (PrintedCall | undefined)[] {
  return (/^```\w*\n(.*)```$/s.exec(text)?.[1] ?? text)
    .split(/<\/?tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>|(?=<function=)/)
    .map((part) => part.trim())
    .filter(Boolean)
    .flatMap((part) => {
      const json = parseJson(part);
      return json ? [json].flat().map(fromJson) : [fromTags(part) ?? fromNameAndJson(part)];
    });
}

function fromJson(value: unknown): PrintedCall | undefined {
  if (!isRecord(value)) return undefined;
  if (isRecord(value.function)) return fromJson(value.function);
  const given = value.arguments ?? value.parameters;
  return callOf(value.name, typeof given === "string" ? parseJson(given) : given);
}

/** `<function=name><parameter=key>value</parameter></function>`, or with JSON inside. */
function fromTags(text: string): PrintedCall | undefined {
  const [, name, inside = ""] = /^<function=([\w-]+)>(.*)<\/function>$/s.exec(text) ?? [];
  if (inside.replace(PARAMETER, "").trim()) return callOf(name, parseJson(inside));
  const entries = [...inside.matchAll(PARAMETER)].map(([, key, value]) => [key, value?.trim()]);
  return callOf(name, Object.fromEntries(entries));
}

/** Mistral's `name[ARGS]{…}`. */
function fromNameAndJson(text: string): PrintedCall | undefined {
  const [, name, json = ""] = /^([\w-]+)(?:\[ARGS\])?(\{.*)$/s.exec(text) ?? [];
  return callOf(name, parseJson(json));
}

function callOf(name: unknown, given: unknown): PrintedCall | undefined {
  if (typeof name === "string" && isRecord(given)) return { name, json: JSON.stringify(given) };
  return undefined;
}
