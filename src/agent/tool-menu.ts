import type { Message } from "@ag-ui/core";
import { z } from "zod";
import { cut } from "../base/text.ts";
import type { ToolSchema } from "../models/chat-model.ts";
import { defineTool, HANDLE_KEYWORD, type Tool } from "../tools/tool.ts";
import { Toolbox, type Withheld } from "../tools/toolbox.ts";
import { USER_ORIGINS } from "../wire/values.ts";
import { SHORTHANDS, type Shorthand } from "./shorthands.ts";
import type { PendingQuestion, Turn } from "./turn.ts";

const LOADED_AT_ONCE = 5;
/** A tool that was used this recently stays on offer. */
const REMEMBERED_TURNS = 5;

const askInput = z.object({
  question: z.string().max(1000),
  options: z.array(z.string().max(200)).max(12).default([]).describe("Short labels for buttons"),
});

const loadInput = z.object({ query: z.string().describe("A tool's name, or what you need to do") });

/** The agent's own two tools. Each turn gives them a `run` that reaches its own state. */
const askUser = defineTool({
  name: "ask_user",
  description:
    "Ask the user to choose, when the choice changes the answer and you cannot tell which is meant. This ends your turn.",
  input: askInput,
  run: () => ({ message: "Asked. The user's reply follows." }),
});

const loadTools = defineTool({
  name: "load_tools",
  description: "Make further tools available for your next step.",
  input: loadInput,
  run: () => ({ message: "" }),
});

/** Which tools a model is told of during one turn. Small models choose badly among many. */
export class ToolMenu {
  /** The turn's tools with the agent's own. Any of them can be called, offered or not. */
  readonly toolbox: Toolbox;
  /** Set once the model has called `ask_user`. */
  question: PendingQuestion | undefined;
  readonly shorthands: Shorthand[];
  readonly #offered: Tool[];
  /** Includes those that cannot work here, so that the model can learn why. */
  readonly #onDemand: Tool[];
  readonly #whyWithheld: Map<string, string>;

  static async for(turn: Turn, withheld: Withheld[]): Promise<ToolMenu> {
    const entries = await turn.thread.values.entries();
    return new ToolMenu(
      turn,
      withheld,
      entries.some(
        ({ key, tool }) =>
          key.startsWith(`${USER_ORIGINS.upload}/`) || turn.toolbox.find(tool)?.tool.bringsFiles,
      ),
    );
  }

  private constructor(turn: Turn, withheld: Withheld[], hasFiles: boolean) {
    this.#whyWithheld = new Map(withheld.map(({ tool, reason }) => [tool, reason]));
    const tools = turn.toolbox.entries.map(({ tool }) => tool);
    const used = new Set(turn.history.slice(-REMEMBERED_TURNS).flat().flatMap(calledTools));
    const isOffered = ({ name, offered = "always" }: Tool) =>
      !this.#whyWithheld.has(name) &&
      (offered === "always" || (offered === "with_files" && hasFiles) || used.has(name));
    this.#onDemand = tools.filter((tool) => !isOffered(tool));

    const offered = tools.filter(isOffered);
    const isAmong = (some: Tool[], name: string) => some.some((tool) => tool.name === name);
    this.shorthands = SHORTHANDS.filter(
      ({ tool, uses }) =>
        uses.every((name) => isAmong(offered, name)) && !isAmong(tools, tool.name),
    );
    const brief = this.shorthands.map(({ tool }) => tool);

    const names = cut(this.#onDemand.map(({ name }) => name).join(", "), 600);
    const own: Tool[] = [
      {
        ...askUser,
        run: (input, context) => {
          this.question = askInput.parse(input);
          return askUser.run(input, context);
        },
      },
      {
        ...loadTools,
        description: `${loadTools.description} They are: ${names}`,
        run: (input) => ({ message: this.#load(loadInput.parse(input).query) }),
      },
    ];
    // Those that come and go are last, so that a local model can reuse the prompt up to them.
    const isConstant = ({ offered = "always" }: Tool) => offered === "always";
    this.#offered = [
      ...brief,
      ...offered.filter(isConstant),
      ...own.slice(0, names ? 2 : 1),
      ...offered.filter((tool) => !isConstant(tool)),
    ];
    this.toolbox = new Toolbox([
      ...turn.toolbox.toolsets,
      { name: "agent", description: "", tools: [...own, ...brief] },
    ]);
  }

  get schemas(): ToolSchema[] {
    return this.#offered.map(toolSchema);
  }

  #load(query: string): string {
    const asked = query.toLowerCase();
    const offered = this.#offered.find(({ name }) => name.toLowerCase() === asked.trim());
    if (offered) return `${offered.name} is already available. Call it.`;
    const words = asked.match(/[\p{L}\p{N}]{3,}/gu) ?? [];
    const score = ({ name, description }: Tool) =>
      (asked.includes(name.toLowerCase()) ? 100 : 0) +
      words.filter((word) => name.toLowerCase().includes(word)).length * 3 +
      words.filter((word) => description.toLowerCase().includes(word)).length;
    const found = this.#onDemand
      .filter((tool) => score(tool) > 0)
      .sort((a, b) => score(b) - score(a))
      .slice(0, LOADED_AT_ONCE);
    if (found.length === 0) {
      return `No tool matches. There are: ${cut(this.#onDemand.map(({ name }) => name).join(", "), 3000)}`;
    }
    const usable = found.filter(({ name }) => !this.#whyWithheld.has(name));
    this.#offered.push(...usable.filter((tool) => !this.#offered.includes(tool)));
    const refusals = found
      .filter((tool) => !usable.includes(tool))
      .map(({ name }) => `${name} is not available: ${this.#whyWithheld.get(name)}`);
    const loaded = `Now available: ${usable.map(({ name }) => name).join(", ")}.`;
    return [...(usable.length > 0 ? [loaded] : []), ...refusals].join("\n");
  }
}

function calledTools(message: Message): string[] {
  return message.role === "assistant"
    ? (message.toolCalls ?? []).map((call) => call.function.name)
    : [];
}

const schemas = new WeakMap<object, ToolSchema["parameters"]>();

/** To a model, a handle is a string like any other. */
function toolSchema({ name, description, inputSchema }: Tool): ToolSchema {
  const parameters =
    schemas.get(inputSchema) ??
    JSON.parse(
      JSON.stringify(inputSchema, (key, item) => (key === HANDLE_KEYWORD ? undefined : item)),
    );
  schemas.set(inputSchema, parameters);
  return { name, description, parameters };
}
