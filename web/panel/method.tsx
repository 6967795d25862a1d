import type { Value } from "../../src/wire/values.ts";
import { inspect, useWorkspace } from "../store/workspace.ts";
import { CopyButton } from "../ui/copy-button.tsx";
import { titleOf } from "../ui/format.ts";
import { Arguments } from "../values/arguments.tsx";
import { nameSource, sizeOf } from "../values/shape.ts";
import { plainName } from "../values/tool-names.ts";
import { describeSource, lineageOf, methodNote } from "./lineage.ts";
import "./method.css";

/** The steps that made a value, and the sources under them. */
export function Method({ value }: { value: Value }) {
  const steps = lineageOf(
    value,
    useWorkspace((state) => state.values),
  );
  const { sources } = value.origin;
  return (
    <aside className="method" aria-label="How it was made">
      <div className="row">
        <h3 className="eyebrow grow">How it was made</h3>
        <CopyButton label="Copy the method" text={methodNote(value, steps)} />
      </div>
      <ol>
        {steps.map((step) => (
          <li key={step.name}>
            <strong>{plainName(step.tool)}</strong>
            <Arguments given={step.origin.arguments} />
            {step.notes.map((note) => (
              <p key={note} className="hint">
                {note}
              </p>
            ))}
            <button type="button" onClick={() => inspect(step.name)}>
              {titleOf(step)}, {sizeOf(step)}
            </button>
          </li>
        ))}
      </ol>
      {sources.length > 0 && <h3 className="eyebrow">Sources</h3>}
      {sources.map((source) => (
        <p key={JSON.stringify(source)}>
          <strong>{nameSource(source)}</strong>
          <br />
          <span className="hint">{describeSource(source)}</span>
        </p>
      ))}
    </aside>
  );
}
