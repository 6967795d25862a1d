import {
  Annotation,
  Command,
  END,
  type Runtime,
  START,
  StateGraph,
} from "@langchain/langgraph/web";
import { newId } from "../base/ids.ts";
import { act } from "./act.ts";
import { ask, questionIn } from "./ask.ts";
import { check } from "./check.ts";
import { isDue, isReply, latestCalls } from "./conversation.ts";
import { needsSummary, summarise } from "./memory.ts";
import { reply } from "./reply.ts";
import { type AgentState, type Node, type Session, State } from "./state.ts";

/** A function, so that tracing, which records the context, cannot reach the keys inside it. */
const Context = Annotation.Root({ session: Annotation<() => Session> });

const giveUp: Node = async ({ current, steps }, { turn }) => {
  const id = newId();
  const text = `I stopped after ${steps} steps without reaching an answer. What I found so far is kept. Ask me to go on, or try a narrower question.`;
  turn.reporter.text(id, text);
  return { current: [...current, { role: "assistant", id, text, calls: [] }] };
};

/** The state alone says what comes next, so a run can take it up at any step. */
function next(state: AgentState, session: Session) {
  const { current, steps } = state;
  const last = current.at(-1);
  if (questionIn(current)) return "ask";
  if (latestCalls(current).some(isDue)) return "tools";
  if (isReply(last) && last.calls.length === 0) return END;
  if (steps >= session.turn.services.config.MAX_STEPS) return "give_up";
  return needsSummary(state, session) ? "summarise" : "model";
}

function afterReply(state: AgentState, session: Session) {
  const last = state.current.at(-1);
  const hasSpoken = isReply(last) && !last.rejected && (last.text.trim() || !last.calls.length);
  return hasSpoken && !state.overflowed ? "check" : next(state, session);
}

type Run = Pick<Runtime<typeof Context.State>, "context">;

function sessionOf({ context }: Run): Session {
  if (!context) throw new Error("The graph was invoked without its context");
  return context.session();
}

/** A node says where to go itself, since a conditional edge costs as much again as its step. */
function step(node: Node, route: (state: AgentState, session: Session) => string) {
  return async (state: AgentState, run: Run) => {
    const session = sessionOf(run);
    const update = await node(state, session);
    return new Command({ update, goto: route({ ...state, ...update }, session) });
  };
}

const ends = ["model", "tools", "ask", "summarise", "give_up", END];

export const graph = new StateGraph(State, Context)
  .addNode("model", step(reply, afterReply), { ends: [...ends, "check"] })
  .addNode("check", step(check, next), { ends })
  .addNode("tools", step(act, next), { ends })
  .addNode("ask", step(ask, next), { ends })
  .addNode("summarise", (state, run) => summarise(state, sessionOf(run)))
  .addNode("give_up", (state, run) => giveUp(state, sessionOf(run)))
  .addConditionalEdges(START, (state, run) => next(state, sessionOf(run)))
  .addEdge("summarise", "model")
  .addEdge("give_up", END);
