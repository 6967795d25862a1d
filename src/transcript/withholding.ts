import type { ShareItem, ShareRequest } from "../wire/shares.ts";

type Choice = Pick<ShareRequest, "withhold" | "allow">;

/**
 * What a share keeps back: what was chosen, whatever holds the same rows, and all that was made
 * from those. `allow` lets a result through, such as a count by district, but never a copy.
 */
export function withheldBy(items: ShareItem[], { withhold, allow }: Choice): Set<string> {
  const withheld = new Set(withhold);
  const isWithheld = (name: string) => withheld.has(name);
  for (let before = -1; before < withheld.size; ) {
    before = withheld.size;
    for (const { name, inputs, follows } of items) {
      if (follows.some(isWithheld) || (inputs.some(isWithheld) && !allow.includes(name)))
        withheld.add(name);
    }
  }
  return withheld;
}

export function isShown({ opens, onMap, figures }: ShareItem): boolean {
  return opens || onMap || figures > 0;
}
