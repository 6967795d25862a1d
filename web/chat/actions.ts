import { newId } from "../../src/base/ids.ts";
import type { Stored } from "../../src/wire/rows.ts";
import type { RunProps, ThreadSummary } from "../../src/wire/threads.ts";
import { api, hasStatus, request, threadPath } from "../client/api.ts";
import { isUploading, useUploads } from "../files/uploads.ts";
import { mapDocument } from "../map/document.ts";
import { type ChatTurn, isRunning, useConversation, useDraft } from "../store/conversation.ts";
import { useModelChoice } from "../store/model.ts";
import { showPane } from "../store/screen.ts";
import { notify, notifyFailure } from "../store/toasts.ts";
import { type Selection, useWorkspace, viewTurn } from "../store/workspace.ts";
import { goToThread, openAddress, visitSignal } from "../threads/navigation.ts";
import { questionBehind } from "./examples.ts";
import { followTurn } from "./live-turn.ts";

/** Settles once the server has the newest run, which only then can be cancelled. */
let starting: Promise<unknown> = Promise.resolve();

async function storeSelection(threadId: string, { name, rows }: Selection): Promise<string> {
  const json = { table: name, rowNumbers: rows };
  return (await api<Stored>(threadPath(threadId, "selections"), { json })).value.name;
}

async function startRun({ runId, text, refersTo }: ChatTurn, signal: AbortSignal) {
  const { threadId } = useWorkspace.getState();
  const forwardedProps: RunProps = {
    model: useModelChoice.getState().choice,
    agent: useConversation.getState().agent ?? undefined,
    refersTo,
  };
  // The agent must see the map as the user left it.
  await mapDocument.flush();
  const messages = [{ id: newId(), role: "user", content: text }];
  return request("/runs", { json: { threadId, runId, messages, forwardedProps }, signal });
}

/** The server titles a thread as its first turn starts, but knows no example's question. */
async function settleTitle(text: string, signal: AbortSignal): Promise<void> {
  const path = threadPath(useWorkspace.getState().threadId);
  const question = questionBehind(text);
  const renaming = question && { method: "PATCH", json: { title: question } };
  const { title } = await api<ThreadSummary>(path, { ...renaming, signal });
  useConversation.setState({ title });
}

/** Starts a turn, and says whether the server took it. If not, the reason shows by the input. */
export async function sendMessage(text: string, refersTo: string[] = []): Promise<boolean> {
  const before = useConversation.getState();
  if (isRunning(before)) return false;
  const signal = visitSignal();
  const turn: ChatTurn = {
    number: before.turns.length + 1,
    runId: newId(),
    text,
    refersTo,
    messages: [],
    status: "running",
    startedAt: Date.now(),
  };
  viewTurn(null);
  showPane("chat");
  const turns = [...before.turns, turn];
  useConversation.setState({ turns, question: undefined, problem: undefined });
  try {
    const response = startRun(turn, signal);
    starting = response.catch(() => {});
    void followTurn(turn, signal, await response);
  } catch (problem) {
    if (signal.aborted || !(problem instanceof Error)) return true;
    useConversation.setState({ turns: before.turns, question: before.question, problem });
    if (hasStatus(problem, 409)) {
      notify("This conversation is busy in another tab. Send again when it has answered.");
      await openAddress();
    }
    return false;
  }
  useWorkspace.setState({ saved: true });
  if (turn.number === 1) settleTitle(text, signal).catch(() => {});
  return true;
}

/** Sends what is typed, with its chips. Both come back if it is refused. */
export async function sendDraft(): Promise<void> {
  const { text } = useDraft.getState();
  if (!text.trim() || isRunning(useConversation.getState())) return;
  if (isUploading(useUploads.getState())) {
    notify("Your file is still on its way. Send this once it has been read.");
    return;
  }
  const { threadId, selection, refersTo } = useWorkspace.getState();
  const signal = visitSignal();
  useDraft.setState({ text: "" });
  let sent = false;
  try {
    const selected = selection ? [await storeSelection(threadId, selection)] : [];
    sent = !signal.aborted && (await sendMessage(text.trim(), [...refersTo, ...selected]));
  } catch (error) {
    notifyFailure(error);
  }
  if (!sent) useDraft.setState((since) => ({ text: `${text}\n${since.text}`.trim() }));
  else if (!signal.aborted) useWorkspace.setState({ refersTo: [], selection: null });
}

export async function stopRun(): Promise<void> {
  const { threadId } = useWorkspace.getState();
  await starting;
  const turn = useConversation.getState().turns.at(-1);
  if (turn?.status !== "running") return;
  await request(threadPath(threadId, "runs", turn.runId, "cancel"), { method: "POST" });
}

/** Asks again in a new thread that holds the turns before this one. The old thread is kept. */
export async function resendAsBranch(turn: ChatTurn, text: string): Promise<void> {
  const { threadId } = useWorkspace.getState();
  const json = { turns: turn.number - 1 };
  const branch = await api<ThreadSummary>(threadPath(threadId, "branches"), { json });
  await goToThread(branch.threadId);
  notify("This is a new branch. The original is kept.", {
    label: "Go back",
    run: () => void goToThread(threadId),
  });
  if (!(await sendMessage(text, turn.refersTo))) useDraft.setState({ text });
}

export async function chooseAgent(agent: string | null): Promise<void> {
  const { threadId, saved } = useWorkspace.getState();
  if (saved) await request(threadPath(threadId), { method: "PATCH", json: { agent } });
  useConversation.setState({ agent });
}
