import { CallbackManager } from "@langchain/core/callbacks/manager";
import { type BaseMessage, HumanMessage } from "@langchain/core/messages";
import { Annotation, END, type Runtime, START, StateGraph } from "@langchain/langgraph/web";
import { newId } from "../base/ids.ts";
import { Problem } from "../base/problem.ts";
import type { ChatModel } from "../models/chat-model.ts";
import type { Withheld } from "../tools/toolbox.ts";
import { act } from "./act.ts";
import { objectionTo } from "./advice.ts";
import { traceAnswer } from "./grounding/index.ts";
import { toModelMessages } from "./history.ts";
import { askModel, type Reply } from "./reply.ts";
import { ToolMenu } from "./tool-menu.ts";
import type { PendingQuestion, Turn } from "./turn.ts";

// The main entry follows every promise in the process, which slows them all. Only a tracer needs that.
if (CallbackManager.configure()) await import("@langchain/langgraph");

/** Only the current turn: earlier ones come from the log, so there is nothing to checkpoint. */
const State = Annotation.Root({
  messages: Annotation<BaseMessage[]>({
    reducer: (all, added) => [...all, ...added],
    default: () => [],
  }),
  reply: Annotation<Reply>,
  steps: Annotation<number>,
  /** What the last step's calls left for the user to choose from. */
  choices: Annotation<string[] | undefined>,
  /** What the model has been told about its answer. It gets one chance to mend it. */
  objection: Annotation<"none" | "raised" | "settled">,
});

interface Session {
  turn: Turn;
  menu: ToolMenu;
  model: ChatModel;
  system: string;
}

const Context = Annotation.Root({ session: Annotation<() => Session> });

type GraphNode = (state: typeof State.State, session: Session) => Promise<typeof State.Update>;

const reply: GraphNode = async (
  { messages, steps, reply: last, objection },
  { turn, menu, ...prompting },
) => {
  try {
    const { schemas: tools, shorthands } = menu;
    const reply = await askModel(turn, { ...prompting, tools, shorthands }, messages);
    return { reply, messages: [reply.message], steps: steps + 1 };
  } catch (error) {
    // An answer with a marked figure is worth more than an error in its place.
    const hasAnswered =
      objection === "raised" && last.message.text.trim() && !last.message.tool_calls?.length;
    if (!hasAnswered || turn.signal.aborted) throw error;
    return { objection: "settled" };
  }
};

const callTools: GraphNode = ({ reply }, { turn, menu }) => act(turn, reply, menu.shorthands);

const check: GraphNode = async ({ messages, reply, objection, choices }, { turn, model, menu }) => {
  const { text } = reply.message;
  if (choices) {
    // Small models ask in words, or not at all. The user gets buttons either way.
    menu.question = { question: "Which one do you mean?", options: choices };
    await traceAnswer(turn, { messageId: reply.messageId, text });
    return { objection: "settled" };
  }
  if (!text.trim()) {
    if (objection === "none")
      return { objection: "raised", messages: [new HumanMessage("Give your answer now.")] };
    throw new Problem(
      "empty_response",
      `${model.label} gave no answer. Try again, or use a larger model.`,
    );
  }
  const unsupported = await traceAnswer(turn, { messageId: reply.messageId, text });
  const tools = menu.schemas.map(({ name }) => name);
  const complaint = objectionTo(messages, { unsupported, tools });
  if (!complaint || objection !== "none") return { objection: "settled" };
  return { objection: "raised", messages: [new HumanMessage(complaint)] };
};

const giveUp: GraphNode = async ({ steps }, { turn }) => {
  turn.reporter.text(
    newId(),
    `I stopped after ${steps} steps without reaching an answer. What I found so far is kept. Ask me to go on, or try a narrower question.`,
  );
  return {};
};

function sessionOf({ context }: { context?: typeof Context.State }): Session {
  if (!context) throw new Error("The graph was invoked without its context");
  return context.session();
}

const node =
  (step: GraphNode) => (state: typeof State.State, runtime: Runtime<typeof Context.State>) =>
    step(state, sessionOf(runtime));

const hasStepsLeft = (steps: number, { turn }: Session) => steps < turn.services.config.MAX_STEPS;

const graph = new StateGraph(State, Context)
  .addNode("model", node(reply))
  .addNode("tools", node(callTools))
  .addNode("check", node(check))
  .addNode("give_up", node(giveUp))
  .addEdge(START, "model")
  .addConditionalEdges("model", ({ reply, objection }) => {
    if (objection === "settled") return END;
    return reply.message.tool_calls?.length ? "tools" : "check";
  })
  .addConditionalEdges("tools", ({ steps }, runtime) => {
    const session = sessionOf(runtime);
    if (session.menu.question) return END;
    return hasStepsLeft(steps, session) ? "model" : "give_up";
  })
  .addConditionalEdges("check", ({ objection, steps }, runtime) =>
    objection === "raised" && hasStepsLeft(steps, sessionOf(runtime)) ? "model" : END,
  )
  .addEdge("give_up", END)
  .compile();

/** Lets the model work until it answers, asks the user something, or runs out of steps. */
export async function runAgent(
  turn: Turn,
  model: ChatModel,
  system: string,
): Promise<PendingQuestion | undefined> {
  const withheld = await turn.toolbox.withheld(turn.modelChoice);
  reportWithheld(turn, withheld);
  const menu = await ToolMenu.for(turn, withheld);
  const session = { turn: { ...turn, toolbox: menu.toolbox }, menu, model, system };
  await graph.invoke(
    { messages: toModelMessages(turn.reporter.messages), steps: 0, objection: "none" },
    {
      // A function, so that tracing, which records the context, cannot reach the keys inside it.
      context: { session: () => session },
      // Our own budget of steps always ends the turn first.
      recursionLimit: 2 * turn.services.config.MAX_STEPS + 4,
      metadata: { thread_id: turn.thread.id },
    },
  );
  return menu.question;
}

/** Said once, and again whenever it changes. */
function reportWithheld({ history, reporter }: Turn, tools: Withheld[]): void {
  const said = history
    .flat()
    .findLast(
      (message) => message.role === "activity" && message.activityType === "tools.withheld",
    );
  const before = said?.role === "activity" ? said.content.tools : [];
  if (JSON.stringify(before) === JSON.stringify(tools)) return;
  const display = `Not available: ${tools.map(({ tool }) => tool).join(", ") || "nothing"}`;
  reporter.activity({ activityType: "tools.withheld", content: { tools, display } });
}
