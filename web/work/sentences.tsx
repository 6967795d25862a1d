import { ArrowRight, Check, CircleX, Minus, TriangleAlert } from "lucide-react";
import type { AnswerReport, SentenceReport } from "../../src/wire/replays.ts";

const LOOKS = {
  holds: { Icon: Check, label: "Still true" },
  updated: { Icon: ArrowRight, label: "Updated" },
  false: { Icon: CircleX, label: "No longer true" },
  check: { Icon: TriangleAlert, label: "Check" },
  words: { Icon: Minus, label: "Not checked" },
};

function Part({ text, now, unchecked }: SentenceReport["parts"][number]) {
  if (unchecked)
    return (
      <>
        {text} <span className="hint">(not checked)</span>
      </>
    );
  if (!now) return text;
  return (
    <>
      <del>{text}</del> <ins>{now}</ins>
    </>
  );
}

function Sentence({ status, parts, reasons }: SentenceReport) {
  const { Icon, label } = LOOKS[status];
  // Crossing out one word of a false sentence would pass the rest off as true.
  const shown = status === "false" ? parts.map(({ text }) => ({ text })) : parts;
  const figures = status === "false" ? parts.filter(({ now }) => now && /\d/.test(now)) : [];
  return (
    <li className="sentence" data-status={status}>
      <span className="sentence-status">
        <Icon />
        {label}
      </span>
      <div>
        <p>
          {shown.map((part, at) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a report never changes
            <Part key={at} {...part} />
          ))}
        </p>
        {reasons.length > 0 && (
          <p className="sentence-reason">
            {[...reasons, ...figures.map(({ text, now }) => `“${text}” is now ${now}.`)].join(" ")}
          </p>
        )}
      </div>
    </li>
  );
}

/** An earlier answer, a sentence at a time, on the new data. */
export function Answer({ question, sentences }: AnswerReport) {
  return (
    <section className="report-part">
      <h3 className="report-question">{question}</h3>
      <ul>
        {sentences.map((sentence, at) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a report never changes
          <Sentence key={at} {...sentence} />
        ))}
      </ul>
    </section>
  );
}
