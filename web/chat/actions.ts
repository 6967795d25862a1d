import { cut } from "../../src/base/text.ts";
import { isLink } from "../../src/transcript/commands.ts";
import type { ModelChoice } from "../../src/wire/models.ts";
import { api, hasStatus } from "../client/api.ts";
import { isUploading, useUploads } from "../files/uploads.ts";
import { useModelChoice } from "../store/model.ts";
import { notify, notifyFailure } from "../store/toasts.ts";
import { currentThread, goToThread, openAddress } from "../threads/current.ts";
import type { ThreadSession } from "../threads/session.ts";
import { type ChatTurn, isRunning, type Selection } from "../threads/state.ts";
import { useDraft } from "./draft.ts";
import { questionBehind } from "./examples.ts";

async function storeSelection(id: string, { name, rows }: Selection): Promise<string> {
  const json = { table: name, rowNumbers: rows };
  return (await api("POST /threads/:id/selections", { id, json })).value.name;
}

/** The server titles a thread as its first turn starts, but knows no example's question. */
async function settleTitle(thread: ThreadSession, text: string): Promise<void> {
  const { id, signal } = thread;
  const question = questionBehind(text);
  const { title } = await (question
    ? api("PATCH /threads/:id", { id, signal, json: { title: question } })
    : api("GET /threads/:id", { id, signal }));
  thread.set({ title });
  if (!isLink(title)) return;
  // A link is the title only until its data set has been loaded.
  await thread.results();
  thread.set({ title: (await api("GET /threads/:id", { id, signal })).title });
}

/** Starts a turn, and says whether the server took it. */
export function sendMessage(text: string, refersTo: string[] = []): Promise<boolean> {
  return start(text, (thread, model) => thread.send(text, refersTo, model));
}

/** The last turn goes on from where it was cut off. Any other is asked again, in a branch. */
export async function retry(turn: ChatTurn): Promise<void> {
  // The page lost the run, which may well have gone on.
  if (turn.error?.error === "lost") return openAddress();
  const isCutOff = turn.status === "failed" || turn.status === "cancelled";
  if (!isCutOff || turn.number < currentThread().state.turns.length)
    return resendAsBranch(turn, turn.text);
  await start(turn.text, (thread, model) => thread.takeUp(turn, model));
}

async function start(
  text: string,
  run: (thread: ThreadSession, model?: ModelChoice) => Promise<void>,
): Promise<boolean> {
  const thread = currentThread();
  if (isRunning(thread.state)) return false;
  try {
    await run(thread, useModelChoice.getState().choice);
  } catch (problem) {
    if (thread.signal.aborted) return true;
    if (hasStatus(problem, 409)) {
      notify("This conversation is busy in another tab. Send again when it has answered.");
      await openAddress();
    }
    return false;
  }
  if (thread.state.turns.length === 1 || isLink(thread.state.title))
    settleTitle(thread, text).catch(() => {});
  return true;
}

/** Sends what is typed, with its chips. Both come back if it is refused. */
export async function sendDraft(): Promise<void> {
  const thread = currentThread();
  const { text } = useDraft.getState();
  if (!text.trim() || isRunning(thread.state)) return;
  if (isUploading(useUploads.getState())) {
    notify("Your file is still on its way. Send this once it has been read.");
    return;
  }
  const { selection, refersTo } = thread.state;
  useDraft.setState({ text: "" });
  let sent = false;
  try {
    const selected = selection ? [await storeSelection(thread.id, selection)] : [];
    sent = !thread.signal.aborted && (await sendMessage(text.trim(), [...refersTo, ...selected]));
  } catch (error) {
    notifyFailure(error);
  }
  if (sent) thread.set({ refersTo: [], selection: null });
  else useDraft.setState((since) => ({ text: `${text}\n${since.text}`.trim() }));
}

/** Asks again in a new thread that holds the turns before this one. The old thread is kept. */
export async function resendAsBranch(turn: ChatTurn, text: string): Promise<void> {
  const { id } = currentThread();
  const branch = await api("POST /threads/:id/branches", { id, json: { turns: turn.number - 1 } });
  if (text !== turn.text) {
    const json = { title: cut(text.replace(/\s+/g, " "), 80) };
    await api("PATCH /threads/:id", { id: branch.threadId, json });
  }
  await goToThread(branch.threadId);
  notify("This is a new branch. The original is kept.", {
    label: "Go back",
    run: () => void goToThread(id),
  });
  if (!(await sendMessage(text, turn.refersTo))) useDraft.setState({ text });
}

export async function chooseAgent(agent: string | null): Promise<void> {
  const thread = currentThread();
  if (thread.state.saved) await api("PATCH /threads/:id", { id: thread.id, json: { agent } });
  thread.set({ agent });
}
