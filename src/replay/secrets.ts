const LOGIN_IN_URL = /(?<=https?:\/\/)[^\s/@"]+@/gi;
const KEY_IN_URL =
  /([?&][\w.-]{0,40}(?:key|token|sig|signature|secret|password|credential|auth)=)[^&#\s"]+/gi;

/** For what leaves the thread: an address that a user pasted may hold a login or a key. */
export function withoutSecrets(text: string): string {
  return text.replace(LOGIN_IN_URL, "").replace(KEY_IN_URL, "$1REMOVED");
}
