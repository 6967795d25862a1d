import { type ReactNode, useId } from "react";
import "./field.css";

interface FieldProps {
  label: string;
  hint?: ReactNode;
  /** Spread what it is given on the control. */
  children: (control: { id: string; className: string; "aria-describedby"?: string }) => ReactNode;
}

export function Field({ label, hint, children }: FieldProps) {
  const id = useId();
  const hintId = hint ? `${id}-hint` : undefined;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, className: "input", "aria-describedby": hintId })}
      {hint && (
        <p id={hintId} className="hint">
          {hint}
        </p>
      )}
    </div>
  );
}
