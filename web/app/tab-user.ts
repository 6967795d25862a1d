import { request } from "../client/api.ts";

const USER_KEY = "plumbline.user";

/** Tabs share one cookie, so each hears who has it now: a name, or "" for nobody. */
const tabs = new BroadcastChannel(USER_KEY);

/** A new page is the one sure way to drop all that the old one held: a model key, a draft, rows. */
function startAfresh(): void {
  sessionStorage.clear();
  // Whatever is stored between now and the new page is then nobody's, and goes too.
  sessionStorage.setItem(USER_KEY, "");
  location.replace("/");
}

tabs.onmessage = ({ data: user }) => {
  const own = sessionStorage.getItem(USER_KEY);
  if (own && own !== user) startAfresh();
};

// Back can bring a page to life as it was left, by whoever left it.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted && sessionStorage.getItem(USER_KEY) !== null) location.reload();
});

/** Whether the page may be shown to `user`. If it holds another's work, it is loaded again without. */
export function takeTab(user: string): boolean {
  const last = sessionStorage.getItem(USER_KEY);
  if (last === user) return true;
  const isUsed = last !== null && (last !== "" || sessionStorage.length > 1);
  if (isUsed) sessionStorage.clear();
  sessionStorage.setItem(USER_KEY, user);
  tabs.postMessage(user);
  if (isUsed) location.reload();
  return !isUsed;
}

export async function signOut(): Promise<void> {
  await request("DELETE /auth/session", {});
  tabs.postMessage("");
  startAfresh();
}
