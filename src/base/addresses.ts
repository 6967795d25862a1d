import { harmlessAt } from "./harmless-parameters.ts";

/** The part of an address that may be a secret: its login, or a parameter that is not known to be harmless. */
export interface Secret {
  host: string;
  parameter: string;
  /** As written, or the mark that stands in its place. */
  value: string;
}

export const REMOVED = "REMOVED";
/** Stands for one secret, which can be put back. */
const MARK = /^REMOVED_[a-z\d]+$/;

const WORD = /[^\s"<>`“”]+|\n/g;
/** With a scheme and perhaps a login, or a bare domain with a path or a query. */
const ADDRESS =
  /(?<=[a-z]:\/\/)(?:(?<login>[^/?#]*)@)?(?<host>\[[\da-f:]+\]|[^/?#:\\']+)|(?<![\w./-])(?<domain>(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,24})(?=(?::\d+)?(?:\/|\?\w+=))/i;
const PARAMETER = /[?&#](?:(?<name>[^=?&#'\\]{1,100})=)?/g;
/** Up to the next parameter, or the end of a quoted string. */
const VALUE = /(?:[^&#\\']|'(?=\w))*/y;
/** Of the sentence around an address. */
const PUNCTUATION = /[.,;:!?)\]}*]{1,6}$/;

export function isMark(value: string): boolean {
  return MARK.test(value);
}

/** For what is shown or handed out. */
export function withoutSecrets(text: string): string {
  return replaceSecrets(text, () => REMOVED);
}

/** Puts `replace(secret)` in the place of each possible secret in the addresses of a text. */
export function replaceSecrets(text: string, replace: (secret: Secret) => string): string {
  let unfinished: Address | undefined;
  return text.replace(WORD, (word) => {
    const found = ADDRESS.exec(word);
    if (word === "\n") unfinished = undefined;
    if (!found) {
      // An address that holds a space, as in `where=a = 1&token=…`, goes on in a later word.
      const rest = word.search(/&[\w$.-]{1,100}=/);
      if (!unfinished || rest < 0) return word;
      return word.slice(0, rest) + inParameters(word.slice(rest), unfinished, replace);
    }
    const { login, domain, host: written = domain ?? "" } = found.groups ?? {};
    const rest = word.slice(found.index + found[0].length);
    const host = written.toLowerCase();
    const address = { host, isHarmless: harmlessAt(host + rest) };
    unfinished = rest.includes("?") ? address : undefined;
    return [
      word.slice(0, found.index),
      login === undefined ? "" : `${login && replace({ host, parameter: "login", value: login })}@`,
      written,
      inParameters(rest, address, replace),
    ].join("");
  });
}

interface Address {
  host: string;
  isHarmless(parameter: string): boolean;
}

function inParameters(
  text: string,
  { host, isHarmless }: Address,
  replace: (secret: Secret) => string,
): string {
  let result = "";
  let copied = 0;
  for (const found of text.matchAll(PARAMETER)) {
    const name = found.groups?.name;
    const start = found.index + found[0].length;
    if (found.index < copied || (name && isHarmless(name))) continue;
    // With no name, `#top` is a place in a page and `/R&D` a folder, but `?abc123` may be a key.
    if (!name && found[0] !== "?") continue;
    VALUE.lastIndex = start;
    const value = VALUE.exec(text)?.[0].replace(PUNCTUATION, "");
    if (!value || (!name && isHarmless(value))) continue;
    result += text.slice(copied, start) + replace({ host, parameter: name ?? "key", value });
    copied = start + value.length;
  }
  return result + text.slice(copied);
}

/**
 * Puts `lookUp(secret)` in the place of each mark in a tool's argument. One that is an address as a whole is
 * sent to one host, whatever others it mentions, so only that host's secrets are looked up.
 */
export function fillMarks(argument: string, lookUp: (secret: Secret) => string): string {
  const sentTo = URL.parse(argument.trim())?.hostname;
  return replaceSecrets(argument, (secret) =>
    isMark(secret.value) ? lookUp({ ...secret, host: sentTo || secret.host }) : secret.value,
  );
}
