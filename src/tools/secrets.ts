import { isRecord } from "../base/json.ts";

const HIDDEN = "[hidden]";
/** Hiding a shorter value would garble ordinary words and numbers. */
const SHORTEST_SECRET = 6;

const SECRET_NAME =
  /(^|_)(secret|passw(or)?d|credentials?|authorization|cookie|token|(api|access|private|secret)_?key)$/;
const PAGING_NAME = /page|next|cursor|continuation/;

export function isSecretName(name: string): boolean {
  const words = name.replace(/([a-z\d])([A-Z])|[\s.-]/g, "$1_$2").toLowerCase();
  return SECRET_NAME.test(words) && !PAGING_NAME.test(words);
}

export function hideSecrets(text: string, secrets: readonly string[]): string {
  return secrets
    .flatMap((secret) => [secret, secret.replace(/^(Bearer|Basic) +/i, "")])
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);
}

/** A copy of JSON data without those values, and without the fields that are named like secrets. */
export function withoutSecrets(data: unknown, secrets: readonly string[]): unknown {
  if (typeof data === "string") return hideSecrets(data, secrets);
  if (Array.isArray(data)) return data.map((item) => withoutSecrets(item, secrets));
  if (!isRecord(data)) return data;
  return Object.fromEntries(
    Object.entries(data)
      .filter(([name]) => !isSecretName(name))
      .map(([name, item]) => [name, withoutSecrets(item, secrets)]),
  );
}

/** These carry the caller's login to this server, so no toolset may ask for them. */
export function isLoginHeader(name: string): boolean {
  return /^(authorization|proxy-authorization|cookie)$/i.test(name);
}

/** A title is stored and printed as it is, so its addresses never get their secrets back. */
export function isOnlyShown(parameter: string): boolean {
  return /(^|\.)title$/.test(parameter);
}
