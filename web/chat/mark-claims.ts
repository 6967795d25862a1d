import type { ElementContent, Root, Text } from "hast";
import { SKIP, visit } from "unist-util-visit";
import type { Claim } from "../../src/wire/claims.ts";

/** Where in a node's text the piece at `start` of its source is. Escapes make the two differ. */
function locate(source: string, start: number, piece: string, text: string): number {
  let inText = text.indexOf(piece);
  let inSource = source.indexOf(piece);
  while (inSource < start && inText >= 0) {
    inSource = source.indexOf(piece, inSource + 1);
    inText = text.indexOf(piece, inText + 1);
  }
  return inText;
}

function split({ value, position }: Text, markdown: string, claims: Claim[]): ElementContent[] {
  const from = position?.start.offset ?? 0;
  const source = markdown.slice(from, position?.end.offset ?? 0);
  const parts: ElementContent[] = [];
  let done = 0;
  for (const [index, claim] of claims.entries()) {
    const start = Math.max(claim.start - from, 0);
    const piece = source.slice(start, Math.max(claim.end - from, 0));
    const at = piece.trim() ? locate(source, start, piece, value) : -1;
    if (at < done) continue;
    parts.push(
      { type: "text", value: value.slice(done, at) },
      {
        type: "element",
        tagName: "data",
        properties: { value: String(index), dataLast: claim.end <= from + source.length },
        children: [{ type: "text", value: piece }],
      },
    );
    done = at + piece.length;
  }
  return [...parts, { type: "text", value: value.slice(done) }];
}

/**
 * A rehype plugin that wraps each claim, taken in order of place, in `<data value={index}>`.
 * Emphasis can part one into several, of which the last says so.
 */
export function markClaims({ markdown, claims }: { markdown: string; claims: Claim[] }) {
  return (tree: Root): void => {
    if (claims.length === 0) return;
    visit(tree, "text", (node, index = 0, parent) => {
      const parts = split(node, markdown, claims);
      parent?.children.splice(index, 1, ...parts);
      return [SKIP, index + parts.length];
    });
  };
}
