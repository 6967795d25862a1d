import { type Checked, type CheckJob, checkClaims } from "../../citations/check.ts";
import type { Citation } from "../../citations/split.ts";
import type { Sentence } from "./sentences.ts";
import { isWithin, type Span, spanOf } from "./spans.ts";

type Piece = Span & { now?: string; query?: string };

/**
 * An earlier answer for the new thread, checked as a model's would be. A figure is rewritten only
 * in a sentence that still stands. In any other it is left, and so marked, with the reason as a doubt.
 */
export async function reword(
  earlier: string,
  sentences: Sentence[],
  job: CheckJob,
): Promise<Checked & { text: string }> {
  let text = "";
  const citations: Citation[] = [];
  const placed = sentences.map((sentence) => {
    const start = text.length;
    let done = sentence.start;
    for (const { now, query, ...piece } of piecesOf(sentence)) {
      if (piece.start < done) continue;
      text += earlier.slice(done, piece.start);
      const at = text.length;
      text += now ?? earlier.slice(piece.start, piece.end);
      citations.push({ start: at, end: text.length, query, isCutOff: false });
      done = piece.end;
    }
    text += earlier.slice(done, sentence.end);
    return { ...sentence, start, end: text.length };
  });

  const checked = await checkClaims({ shown: text, citations }, job);
  for (const { source, ...claim } of checked.claims) {
    const { status, reasons = [] } = placed.find((span) => isWithin(claim, span)) ?? {};
    const lead = status === "false" ? "Its sentence no longer holds." : "Check its sentence.";
    if (source && reasons.length > 0)
      source.doubts = [[lead, ...reasons].join(" "), ...(source.doubts ?? [])];
  }
  return { ...checked, text };
}

/** A row's name that is in doubt has no query, and so shows as not checked. */
function piecesOf({ status, findings, doubted }: Sentence): Piece[] {
  const figures = findings.map(({ figure, restated }) => ({
    ...spanOf(figure),
    now: status === "updated" ? restated : undefined,
    query: figure.citation?.sql,
  }));
  return [...figures, ...doubted].sort((a, b) => a.start - b.start);
}
