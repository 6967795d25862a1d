import { Problem } from "../../base/problem.ts";
import { cut } from "../../base/text.ts";
import type { Work } from "../../replay/work.ts";
import { isShown, withheldBy } from "../../transcript/withholding.ts";
import type { ShareRequest } from "../../wire/shares.ts";
import type { Contents } from "./contents.ts";

/** Before compression. A reader's browser takes all of it at once. */
const MAX_SHARE_MB = 64;

/** A share that is being made. */
export interface Sharing {
  work: Work;
  contents: Contents;
  /** Nothing of these is shown but their short names. */
  withheld: Set<string>;
  /** Those and their relatives, whose titles, notes, doubts and steps may quote withheld rows. */
  guarded: Set<string>;
  /** Counts a part towards the share's size, and refuses once that is too much. */
  spend<Part>(part: Part, what: string): Part;
}

export function startSharing(work: Work, contents: Contents, request: ShareRequest): Sharing {
  // A misspelt name must not publish what it was meant to keep back.
  const unknown = [...request.withhold, ...request.allow].find((name) => !work.values.has(name));
  if (unknown !== undefined) {
    const detail = `This thread has no value named ${JSON.stringify(cut(unknown, 80))}. Nothing was shared.`;
    throw new Problem("invalid_request", detail, {
      fixHint: "Use the names in GET /threads/{id}/shares/contents.",
    });
  }
  if (request.seen !== undefined && request.seen !== contents.seen) {
    const detail = "The conversation has changed. Check what will be visible, then share again.";
    throw new Problem("stale_contents", detail, { status: 409 });
  }
  const withheld = withheldBy(contents.items, request);
  // Scratch work that led to a withheld table is not listed, so it cannot be withheld by itself.
  const behind = new Set(withheld);
  for (const { name, inputs } of contents.items.toReversed()) {
    const unlisted = contents.items.filter((item) => inputs.includes(item.name) && !isShown(item));
    if (behind.has(name)) for (const item of unlisted) behind.add(item.name);
  }
  let bytes = 0;
  return {
    work,
    contents,
    withheld,
    guarded: withheldBy(contents.items, { withhold: [...behind], allow: [] }),
    spend(part, what) {
      bytes += Buffer.byteLength(typeof part === "string" ? part : JSON.stringify(part));
      if (bytes <= MAX_SHARE_MB * 1e6) return part;
      const detail = `A share holds up to ${MAX_SHARE_MB} MB, and this one passes that with ${what}. Withhold a large table, or hide a large layer on the map.`;
      throw new Problem("share_too_large", detail, { status: 413 });
    },
  };
}
