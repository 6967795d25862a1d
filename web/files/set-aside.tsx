import { useState } from "react";
import { count } from "../../src/base/text.ts";
import type { FileFacts, Reading, SetAsideRow } from "../../src/wire/reading.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";

const REASONS: Record<SetAsideRow["reason"], string> = {
  title: "Title",
  labels: "Labels",
  header: "Header",
  total: "Total",
  footnote: "Footnote",
  chosen: "By choice",
};

interface SetAsideProps {
  file: FileFacts;
  disabled: boolean;
  onChoose: (corrections: Reading) => void;
}

/** Opens the rows of a file that are not in its table, each with the way to put it back. */
export function SetAside({ file, disabled, onChoose }: SetAsideProps) {
  const [isOpen, setIsOpen] = useState(false);
  const { total, rows } = file.setAside;
  if (total === 0) return null;
  function choose(corrections: Reading): void {
    setIsOpen(false);
    onChoose(corrections);
  }
  const kept = file.corrections.keepRows ?? [];
  return (
    <>
      <Button small disabled={disabled} onClick={() => setIsOpen(true)}>
        {count(total, "row")} set aside
      </Button>
      {isOpen && (
        <Dialog
          variant="wide"
          title={`Set aside from ${file.name}`}
          onClose={() => setIsOpen(false)}
        >
          <ul className="set-aside">
            {rows.map(({ row, reason, cells }) => (
              <li key={row}>
                <span className="hint">
                  Row {row} · {REASONS[reason]}
                </span>
                <span className="grow">{cells.filter(Boolean).join(" · ")}</span>
                <Button
                  small
                  aria-label={`Put back row ${row}`}
                  onClick={() => choose({ keepRows: [...kept, row] })}
                >
                  Put back
                </Button>
              </li>
            ))}
          </ul>
          {total > rows.length && (
            <p className="hint">And {count(total - rows.length, "other")}.</p>
          )}
          {rows.filter(({ reason }) => reason === "total").length > 1 && (
            <div className="dialog-actions">
              <Button onClick={() => choose({ totals: "keep" })}>Put back all totals</Button>
            </div>
          )}
        </Dialog>
      )}
    </>
  );
}
