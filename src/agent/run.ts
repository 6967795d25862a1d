import { CallbackManager } from "@langchain/core/callbacks/manager";
import { AsyncLocalStorageProviderSingleton } from "@langchain/core/singletons";
import { Command, INTERRUPT, isInterrupted } from "@langchain/langgraph/web";
import { newId } from "../base/ids.ts";
import type { Question } from "../base/problem.ts";
import { type Scratch, withScratch } from "../base/scratch.ts";
import { splitCitations } from "../citations/split.ts";
import type { ChatModel } from "../models/chat-model.ts";
import type { Withheld } from "../tools/toolbox.ts";
import { activitiesIn } from "../transcript/calls.ts";
import { Checker } from "./checker.ts";
import { RunSaver } from "./checkpoints.ts";
import { graph } from "./graph.ts";
import { recall } from "./recall.ts";
import { speak } from "./reply.ts";
import type { AgentState, Session } from "./state.ts";
import { ToolMenu } from "./tool-menu.ts";
import type { Turn } from "./turn.ts";
import { checkMessage } from "./verdicts.ts";

// LangGraph's main entry follows every promise in the process, which slows them all. Only a tracer
// needs that: `interrupt` finds its node without it, as long as it comes before the first `await`.
if (CallbackManager.configure()) await import("@langchain/langgraph");
else AsyncLocalStorageProviderSingleton.initializeGlobalInstance(synchronousStorage());

function synchronousStorage() {
  let store: unknown;
  return {
    getStore: () => store,
    enterWith() {},
    run<Result>(inner: unknown, work: () => Result): Result {
      const outer = store;
      store = inner;
      try {
        return work();
      } finally {
        store = outer;
      }
    },
  };
}

/** Lets the model work until it answers, asks the user something, or runs out of steps. */
export function runAgent(
  turn: Turn,
  model: ChatModel,
  system: string,
): Promise<Question | undefined> {
  return withScratch(turn.services.config.cacheDir, (scratch) =>
    runGraph(turn, { model, system }, scratch),
  );
}

async function runGraph(
  turn: Turn,
  { model, system }: Pick<Session, "model" | "system">,
  scratch: Scratch,
): Promise<Question | undefined> {
  const checkpointer = new RunSaver(turn);
  const configurable = { thread_id: turn.thread.id };
  const [saved, withheld] = await Promise.all([
    checkpointer.getTuple({ configurable }),
    turn.toolbox.withheld(turn.modelChoice),
  ]);
  reportWithheld(turn, withheld);
  const menu = new ToolMenu(turn, withheld, model);
  const equipped = { ...turn, toolbox: menu.toolbox };
  const session = { turn: equipped, checker: new Checker(equipped, scratch), menu, model, system };

  const state = saved?.checkpoint.channel_values as AgentState | undefined;
  const [asked] = turn.reporter.messages;
  const isWaiting =
    asked?.metadata?.answers &&
    state?.turn === turn.history.length &&
    saved?.pendingWrites?.some(([, channel]) => channel === INTERRUPT);
  const input = isWaiting
    ? new Command<string, never, never>({ resume: String(asked.content) })
    : recall(state, turn);
  const output = await graph.compile({ checkpointer }).invoke(input, {
    configurable,
    // For traces, where `thread_id` is one that no client knows.
    metadata: { thread_name: turn.thread.name },
    context: { session: () => session },
    durability: "sync",
    // Our own budget of steps always ends the turn first.
    recursionLimit: 4 * turn.services.config.MAX_STEPS + 8,
  });

  const question = isInterrupted<Question>(output) ? output[INTERRUPT][0]?.value : undefined;
  return question && put(question, session);
}

/** A question's words may be the model's, so they are shown and checked as its others are. */
async function put(question: Question, session: Session): Promise<Question> {
  const id = newId();
  const speech = speak(session, id);
  speech.write(question.text);
  speech.end();
  if (question.options.every((option) => !option.arguments))
    await checkMessage(session, { id, text: question.text });
  const options = question.options.map((option) => ({
    ...option,
    label: splitCitations(option.label).shown,
  }));
  return { ...question, text: splitCitations(question.text).shown, options };
}

/** Said once, and again whenever it changes. */
function reportWithheld({ history, reporter }: Turn, tools: Withheld[]): void {
  const said = activitiesIn([...history.flat(), ...reporter.messages], "tools.withheld").at(-1);
  if (JSON.stringify(said?.tools ?? []) === JSON.stringify(tools)) return;
  const display = `Not available: ${tools.map(({ tool }) => tool).join(", ") || "nothing"}`;
  reporter.activity({ activityType: "tools.withheld", content: { tools, display } });
}
