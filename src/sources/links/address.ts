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
  const names = Object.keys(parameters).map((name) => name.toLowerCase());
  const pairs = [
    ...[...url.searchParams].filter(
      ([name, value]) => value && !names.includes(name.toLowerCase()),
    ),
    ...Object.entries(parameters).filter(([, value]) => value !== undefined),
  ];
  // Not every server reads `+` as a space.
  const query = pairs.map((pair) => pair.map((part) => encodeURIComponent(String(part))).join("="));
  return new URL(`${url.origin}${url.pathname}?${query.join("&")}`);
}

export function without(url: URL, names: string[]): URL {
  return withParameters(url, Object.fromEntries(names.map((name) => [name, undefined])));
}

/** Another path on the same server, with only the parameters named in `kept`. */
export function beside(url: URL, path: string, kept: string[] = []): URL {
  const other = new URL(url.origin);
  other.pathname = path;
  return withParameters(
    other,
    Object.fromEntries(kept.map((name) => [name, parameterOf(url, name)])),
  );
}

/** A link that was copied from a page of results names only that page. */
export function noteOnPaging(url: URL, names: string[]): string[] {
  const given = names.filter((name) => parameterOf(url, name));
  return given.length
    ? [`The link's ${given.join(" and ")} would give only a part, and was left out.`]
    : [];
}
