import { z } from "zod";
import { isRecord } from "../base/json.ts";
import { asking } from "../base/question.ts";
import { cut } from "../base/text.ts";
import type { ChatModel, ToolSchema } from "../models/chat-model.ts";
import type { ValueEntry } from "../state/value-rows.ts";
import { defineTool, HANDLE_KEYWORD, type Tool } from "../tools/tool.ts";
import { Toolbox, type Withheld } from "../tools/toolbox.ts";
import { callsIn } from "../transcript/calls.ts";
import { USER_ORIGINS } from "../wire/values.ts";
import { type Entry, isReply } from "./conversation.ts";
import { offersOf } from "./offers.ts";
import { showResultIn } from "./present.ts";
import type { Turn } from "./turn.ts";

const LOADED_AT_ONCE = 5;
/** A tool that was used this recently stays on offer. */
const REMEMBERED_TURNS = 5;

const askUser = defineTool({
  name: "ask_user",
  title: "Ask you",
  looksUp: true,
  description:
    "Ask the user to choose, when the choice changes the answer and you cannot tell which is meant. You go on once they reply.",
  input: z.object({
    question: z.string().trim().min(1).max(1000),
    options: z.array(z.string().max(200)).max(12).default([]).describe("Short labels for buttons"),
  }),
  run({ question, options }) {
    throw asking("question", { text: question, options: options.map((label) => ({ label })) });
  },
});

const loadInput = z.object({ query: z.string().describe("A tool's name, or what you need to do") });

const loadTools = defineTool({
  name: "load_tools",
  looksUp: true,
  description: "Make further tools available for your next step.",
  input: loadInput,
  run: () => ({ message: "" }),
});

/** An upload, or what a tool fetched as one. */
export function isFile({ key, tool }: ValueEntry, toolbox: Toolbox): boolean {
  return key.startsWith(`${USER_ORIGINS.upload}/`) || !!toolbox.find(tool)?.tool.bringsFiles;
}

/** Which tools a model is told of during one turn. Each is paid for on every call. */
export class ToolMenu {
  /** The turn's tools with the agent's own. Any of them can be called, offered or not. */
  readonly toolbox: Toolbox;
  readonly #offered: Tool[];
  readonly #onDemand: Tool[];
  readonly #withheld: Withheld[];

  constructor(turn: Turn, withheld: Withheld[], model: ChatModel) {
    this.#withheld = withheld;
    const offers = offersOf(turn.toolbox, model);
    const show = showResultIn(turn);
    if (turn.toolbox.entries.some(({ tool }) => tool.isScratch))
      offers.set(show, model.lean ? "on_demand" : "always");
    const working = [...offers.keys()].filter(({ name }) => !withheld.some((w) => w.tool === name));
    const recent = callsIn(turn.history.slice(-REMEMBERED_TURNS).flat());
    const hasFiles = turn.entries.some((entry) => isFile(entry, turn.toolbox));
    const constant = working.filter((tool) => offers.get(tool) === "always");
    const passing = working.filter(
      (tool) =>
        !constant.includes(tool) &&
        ((offers.get(tool) === "with_files" && hasFiles) ||
          recent.some((c) => c.tool === tool.name)),
    );
    this.#onDemand = working.filter((tool) => !constant.includes(tool) && !passing.includes(tool));

    const load: Tool = {
      ...loadTools,
      description: `${loadTools.description} They are: ${cut(namesOf(this.#onDemand), 1000)}`,
      run: (input) => ({ message: this.#describeLoad(loadInput.parse(input).query) }),
    };
    // Those that come and go are last, so that the prompt up to them stays cached.
    this.#offered = [...constant, askUser, ...(this.#onDemand.length ? [load] : []), ...passing];
    this.toolbox = new Toolbox([
      ...turn.toolbox.toolsets,
      { name: "agent", description: "", tools: [askUser, load, show] },
    ]);
  }

  /** Those on offer from the start, and those that the turn so far has loaded. */
  schemas(current: Entry[]): ToolSchema[] {
    const loaded = current
      .flatMap((entry) => (isReply(entry) ? entry.calls : []))
      .flatMap(({ name, arguments: given }) =>
        name === loadTools.name && isRecord(given) ? this.#matching(String(given.query)) : [],
      );
    return [...new Set([...this.#offered, ...loaded])].map(toolSchema);
  }

  #matching(query: string): Tool[] {
    const asked = query.toLowerCase();
    const isNamed = (name: string) => asked.split(/[^\w-]+/).includes(name.toLowerCase());
    const named = this.#onDemand.filter(({ name }) => isNamed(name));
    const others = [...this.#offered.map(({ name }) => name), ...this.#withheld.map((w) => w.tool)];
    if (named.length > 0 || others.some((name) => name.toLowerCase() === asked.trim()))
      return named;
    const words = asked.match(/[\p{L}\p{N}]{3,}/gu) ?? [];
    const score = ({ name, description }: Tool) =>
      words.filter((word) => name.toLowerCase().includes(word)).length * 3 +
      words.filter((word) => description.toLowerCase().includes(word)).length;
    return this.#onDemand
      .filter((tool) => score(tool) > 0)
      .sort((a, b) => score(b) - score(a))
      .slice(0, LOADED_AT_ONCE);
  }

  #describeLoad(query: string): string {
    const asked = query.trim().toLowerCase();
    const found = this.#matching(query);
    const lines = [
      ...(found.length > 0 ? [`Now available: ${namesOf(found)}.`] : []),
      ...this.#offered
        .filter(({ name }) => name.toLowerCase() === asked)
        .map(({ name }) => `${name} is already available.`),
      ...this.#withheld
        .filter(({ tool }) => asked.includes(tool.toLowerCase()))
        .map(({ tool, reason }) => `${tool} is not available: ${reason}`),
    ];
    return lines.join("\n") || `No tool matches. There are: ${cut(namesOf(this.#onDemand), 3000)}`;
  }
}

const namesOf = (tools: Tool[]) => tools.map(({ name }) => name).join(", ");

const described = new WeakMap<object, { parameters: ToolSchema["parameters"]; bytes: number }>();

/** To a model, a handle is a string like any other. */
function describe(inputSchema: object) {
  const known = described.get(inputSchema);
  if (known) return known;
  const json = JSON.stringify(inputSchema, (key, item) =>
    key === HANDLE_KEYWORD ? undefined : item,
  );
  const made = { parameters: JSON.parse(json), bytes: json.length };
  described.set(inputSchema, made).set(made.parameters, made);
  return made;
}

function toolSchema({ name, description, inputSchema }: Tool): ToolSchema {
  return { name, description, parameters: describe(inputSchema).parameters };
}

/** As a provider is sent them, with what it wraps round each. */
export function sizeOfTools(tools: ToolSchema[]): number {
  return tools.reduce(
    (size, { name, description, parameters }) =>
      size + name.length + description.length + describe(parameters).bytes + 70,
    0,
  );
}
