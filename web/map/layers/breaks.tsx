import type { FocusEvent } from "react";
import { MAX_BREAKS } from "../../../src/wire/style.ts";

interface BreaksProps {
  /** Between classes, lowest first. */
  breaks: number[];
  onChange: (edit: (breaks: number[]) => number[]) => void;
}

/** A box for each break, and an empty one for another. Emptying a box removes its break. */
export function Breaks({ breaks, onChange }: BreaksProps) {
  function commit({ target }: FocusEvent<HTMLInputElement>, old: number | undefined): void {
    const typed = target.value === "" ? [] : [target.valueAsNumber];
    const isLast = breaks.length === 1 && old !== undefined && typed.length === 0;
    if (target.validity.badInput || isLast || old === undefined) target.value = String(old ?? "");
    if (typed[0] === old || target.value === String(old)) return;
    onChange((now) => [...now.filter((limit) => limit !== old), ...typed]);
  }
  return (
    <fieldset className="map-form-wide map-breaks">
      <legend>Breaks</legend>
      {[...breaks, ...(breaks.length < MAX_BREAKS ? [undefined] : [])].map((limit, index) => (
        <input
          key={limit ?? "another"}
          className="input"
          type="number"
          step="any"
          aria-label={limit === undefined ? "Another break" : `Break ${index + 1}`}
          placeholder="Add"
          defaultValue={limit}
          onBlur={(event) => commit(event, limit)}
          onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
        />
      ))}
    </fieldset>
  );
}
