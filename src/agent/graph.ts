import { Annotation, END, type Runtime, START, StateGraph } from "@langchain/langgraph/web";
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

function withSession<Result>(step: (state: AgentState, session: Session) => Result) {
  return (state: AgentState, { context }: Pick<Runtime<typeof Context.State>, "context">) => {
    if (!context) throw new Error("The graph was invoked without its context");
    return step(state, context.session());
  };
}

export const graph = new StateGraph(State, Context)
  .addNode("model", withSession(reply))
  .addNode("check", withSession(check))
  .addNode("tools", withSession(act))
  .addNode("ask", withSession(ask))
  .addNode("summarise", withSession(summarise))
  .addNode("give_up", withSession(giveUp))
  .addConditionalEdges(START, withSession(next))
  .addConditionalEdges("model", withSession(afterReply))
  .addConditionalEdges("check", withSession(next))
  .addConditionalEdges("tools", withSession(next))
  .addConditionalEdges("ask", withSession(next))
  .addEdge("summarise", "model")
  .addEdge("give_up", END);
