import type { Question, Reading } from "../../src/wire/reading.ts";
import { Notice } from "../ui/status.tsx";

interface QuestionProps {
  question: Question;
  disabled: boolean;
  onChoose: (corrections: Reading) => void;
}

/** Each plausible reading as a button that shows what it would make of the same cells. */
export function ReadingQuestion({ question, disabled, onChoose }: QuestionProps) {
  const { text, columns, examples, choices } = question;
  return (
    <Notice tone="warning">
      <p>
        <strong>{columns.join(", ")}:</strong> {text}
      </p>
      <div className="reading-choices">
        {choices.map(({ label, preview, corrections }) => (
          <button
            key={label}
            type="button"
            disabled={disabled}
            onClick={() => onChoose(corrections)}
          >
            <span className="reading-choice">{label}</span>
            {[...new Map(examples.map((cell, at) => [cell, preview[at]]))].map(([cell, read]) => (
              <span key={cell}>
                <span className="hint">{cell} →</span> {read}
              </span>
            ))}
          </button>
        ))}
      </div>
    </Notice>
  );
}
