import { createContext, type ReactNode, use, useMemo } from "react";
import { BUILT_IN_TITLES, withTitles } from "../../src/transcript/titles.ts";
import type { Value } from "../../src/wire/values.ts";
import { titleOf } from "../ui/format.ts";

const TitleOfName = createContext<ReadonlyMap<string, string>>(new Map());

/** Lets all that is inside it call these values, and the built-in tables, by their titles. */
export function Titles({ values, children }: { values: Value[]; children: ReactNode }) {
  const titles = useMemo(
    () =>
      new Map([
        ...BUILT_IN_TITLES,
        // Readings of one file share its title, and differ only by name.
        ...values.filter(({ file }) => !file).map((value) => [value.name, titleOf(value)] as const),
      ]),
    [values],
  );
  return <TitleOfName value={titles}>{children}</TitleOfName>;
}

export const useTitles = () => use(TitleOfName);

/** Rewords a sentence of the server's. */
export function useTitled(): (text: string) => string {
  const titles = useTitles();
  return (text) => withTitles(text, titles);
}

export function Titled({ children }: { children: string }) {
  return useTitled()(children);
}
