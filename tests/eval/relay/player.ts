import { EventEmitter, once } from "node:events";
import { HOW_TO_REPLY, parseReplies } from "./replies.ts";
import { createView, writeReply } from "./view.ts";

/** Agents' shells cut their output at about 30,000 characters. */
const MAX_PAGE_CHARACTERS = 26_000;
/** How long a waiting request is held back, so that slower conversations can join it. */
const GATHER_MS = 20_000;
/** Under the five minutes that the player's `fetch` waits. */
const MAX_WAIT_MS = 240_000;

/**
 * The player's desk. `conversations` maps the name of each one that is going on to `{parked}`, the
 * request that waits in it: `{body, answer(reply)}`. Call `changed` whenever that map does.
 */
export function createPlayer(conversations) {
  const changes = new EventEmitter();
  let view = createView();
  let shown = new WeakSet();
  let unread = `${HOW_TO_REPLY}\n\n`;
  let isOver = false;

  const waiting = () => [...conversations].filter(([, { parked }]) => parked);
  const unshown = () => waiting().filter(([, { parked }]) => !shown.has(parked));

  function post(written) {
    return parseReplies(written).flatMap(({ name, fault, text, calls }) => {
      const parked = conversations.get(name)?.parked;
      const why = fault ?? (shown.has(parked) ? undefined : "you have no request of that name");
      if (why) return `${name} was not sent: ${why}.`;
      view.wrote(name, writeReply(text, calls));
      parked.answer({ text, calls });
      return [];
    });
  }

  async function gather() {
    const started = Date.now();
    while (!isOver && (!conversations.size || waiting().length < conversations.size)) {
      const left = started + (waiting().length ? GATHER_MS : MAX_WAIT_MS) - Date.now();
      if (left <= 0) return;
      await once(changes, "change", { signal: AbortSignal.timeout(left) }).catch(() => {});
    }
  }

  function nextPage() {
    for (const [name, { parked }] of unshown()) {
      if (unread.length > MAX_PAGE_CHARACTERS) break;
      unread += `${view.show(name, parked.body)}\n\n`;
      shown.add(parked);
    }
    const lineEnd = unread.lastIndexOf("\n", MAX_PAGE_CHARACTERS) + 1;
    const page = unread.slice(0, lineEnd > 2 ? lineEnd : MAX_PAGE_CHARACTERS);
    unread = unread.slice(page.length);
    if (unread || unshown().length)
      return `${page}\n--- There is more. Run the command again, with no reply.`;
    if (isOver) return `${page}--- Every conversation is over.`;
    const names = waiting().map(([name]) => name);
    return names.length
      ? `${page}--- Waiting for your reply: ${names.join(", ")}`
      : `${page}--- No request yet. Run the command again, with no reply.`;
  }

  return {
    changed: () => changes.emit("change"),
    /** One run of the player's command. Gives what it prints. */
    async play(action, written, signal) {
      if (action === "again") {
        [view, shown, unread] = [createView(), new WeakSet(), `${HOW_TO_REPLY}\n\n`];
      }
      const faults = post(written);
      await gather();
      // What a player who has left would have been shown stays unread.
      return signal.aborted ? "" : [...faults, nextPage()].join("\n");
    },
    end() {
      isOver = true;
      changes.emit("change");
    },
  };
}
