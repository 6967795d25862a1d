import { harmlessAt } from "../../base/harmless-parameters.ts";

export type Parameters = Record<string, string | number | boolean | undefined>;

/** Services read their parameters' names in any letter case. */
export function parameterOf({ searchParams }: URL, ...names: string[]): string | undefined {
  const wanted = names.map((name) => name.toLowerCase());
  return [...searchParams].find(
    ([name, value]) => value && wanted.includes(name.toLowerCase()),
  )?.[1];
}

/** A copy with these parameters in place of their namesakes. An undefined one is taken out. */
export function withParameters(url: URL, parameters: Parameters): URL {
  const added = Object.entries(parameters)
    .filter(([, value]) => value !== undefined)
    // Not every server reads `+` as a space.
    .map((pair) => pair.map((part) => encodeURIComponent(String(part))).join("="));
  const kept = pairsOf(url, Object.keys(parameters), false);
  return new URL(`${url.origin}${url.pathname}?${[...kept, ...added].join("&")}`);
}

export function without(url: URL, names: string[]): URL {
  return withParameters(url, Object.fromEntries(names.map((name) => [name, undefined])));
}

/** Another path on the same server, with only the parameters named in `kept`. */
export function beside(url: URL, path: string, kept: string[] = []): URL {
  const other = new URL(url.origin);
  other.pathname = path;
  other.search = pairsOf(url, kept, true).join("&");
  return other;
}

/** Those that are, or are not, among `names`. They stay as written, since that is how a secret is recognised. */
function pairsOf({ search }: URL, names: string[], isAmong: boolean): string[] {
  const lower = names.map((name) => name.toLowerCase());
  return search
    .slice(1)
    .split("&")
    .filter((pair) => {
      const [[name, value] = []] = new URLSearchParams(pair);
      return (
        name && (value || !pair.includes("=")) && lower.includes(name.toLowerCase()) === isAmong
      );
    });
}

/** Those of `names` by which a link chooses rows itself, as `name=value`. A value that may be a secret is left out. */
export function filtersIn(url: URL, names: string[]): string[] {
  const isHarmless = harmlessAt(url.host + url.pathname + url.search);
  return names.flatMap((name) => {
    const value = parameterOf(url, name)?.replace(/\s+/g, " ").trim();
    if (!value || /^1 ?= ?1$/.test(value)) return [];
    return isHarmless(name) ? `${name}=${value}` : name;
  });
}

/** A link that was copied from a page of results names only that page. */
export function noteOnPaging(url: URL, names: string[]): string[] {
  const given = names.filter((name) => parameterOf(url, name));
  return given.length
    ? [`The link's ${given.join(" and ")} would give only a part, and was left out.`]
    : [];
}
