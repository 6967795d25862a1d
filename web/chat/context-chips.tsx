import { SquareDashedMousePointer } from "lucide-react";
import { count } from "../../src/base/text.ts";
import { currentThread, useThread, useValue } from "../threads/current.ts";
import { Chip } from "../ui/chip.tsx";
import { titleOf } from "../ui/format.ts";
import { ValueIcon } from "../values/value-icon.tsx";

export function ValueChip({ name, onRemove }: { name: string; onRemove?: () => void }) {
  const value = useValue(name);
  return (
    <Chip
      icon={value && <ValueIcon value={value} />}
      label={value ? titleOf(value) : name}
      onOpen={value && (() => currentThread().inspect(name))}
      onRemove={onRemove}
    />
  );
}

/** What "this" will mean in the next message. */
export function ContextChips() {
  const refersTo = useThread((state) => state.refersTo);
  const selection = useThread((state) => state.selection);
  const selectedIn = useValue(selection?.name);
  return (
    <ul className="chips" aria-label="The next question refers to">
      {refersTo.map((name) => (
        <ValueChip key={name} name={name} onRemove={() => currentThread().stopReferringTo(name)} />
      ))}
      {selection && selectedIn && (
        <Chip
          icon={<SquareDashedMousePointer />}
          label={`${count(selection.rows.length, "selected row")} of ${titleOf(selectedIn)}`}
          onOpen={() => currentThread().inspect(selection.name)}
          onRemove={() => currentThread().select(null)}
        />
      )}
    </ul>
  );
}
