import { Annotation } from "@langchain/langgraph/web";
import type { ChatModel } from "../models/chat-model.ts";
import type { Checker } from "./checker.ts";
import type { Entry } from "./conversation.ts";
import type { ToolMenu } from "./tool-menu.ts";
import type { Turn } from "./turn.ts";

/** Stands for the turns that no longer fit in the model's context. */
export interface Summary {
  /** Written by the model. */
  notes: string;
  /** The user's own words, which no summary can be trusted to keep. */
  said: string[];
}

/** The model's working context. Each channel is stored only when it changes. */
export const State = Annotation.Root({
  /** The turn of the log that `current` has reached. */
  turn: Annotation<number>,
  summary: Annotation<Summary | null>,
  /** The turns since the summary. */
  earlier: Annotation<Entry[][]>,
  /** The turn so far. One that asked the user something goes on here once they answer. */
  current: Annotation<Entry[]>,
  /** Replies since the user last spoke. */
  steps: Annotation<number>,
  /** The provider found the prompt too long, whatever our own count says. */
  overflowed: Annotation<boolean>,
});

export type AgentState = typeof State.State;

/** What a run works with, and no checkpoint holds. */
export interface Session {
  turn: Turn;
  model: ChatModel;
  menu: ToolMenu;
  checker: Checker;
  system: string;
}

export type Node = (state: AgentState, session: Session) => Promise<Partial<AgentState>>;
