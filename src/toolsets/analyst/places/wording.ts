import { titleOf } from "../../../transcript/titles.ts";
import type { Value } from "../../../wire/values.ts";

/** "within 250 m of the museum", "in Springfield". */
export function whereIs({ tool, title, name }: Value): string {
  if (tool === "get_search_area" && title)
    return title.replace(/^\w/, (first) => first.toLowerCase());
  return `in ${titleOf({ title, name })}`;
}

/** "Coffee shop within 250 m of the museum". */
export function titleIn(what: string, where: string): string {
  const words = what
    .trim()
    .replaceAll("_", " ")
    .replace(/^(all|any|\*|)$/i, "places");
  return `${words.replace(/^./u, (first) => first.toUpperCase())} ${where}`;
}
