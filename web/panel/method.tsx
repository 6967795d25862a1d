import { lazy, useState } from "react";
import { whenFetched } from "../../src/transcript/titles.ts";
import type { Source, Value } from "../../src/wire/values.ts";
import { currentThread, useThread } from "../threads/current.ts";
import { Boundary } from "../ui/boundary.tsx";
import { Button } from "../ui/button.tsx";
import { titleOf } from "../ui/format.ts";
import { Arguments } from "../values/arguments.tsx";
import { nameSource, sizeOf } from "../values/shape.ts";
import { Titled } from "../values/titled.tsx";
import { useOriginTitle } from "../values/titles.ts";

import "./method.css";

const MethodDialog = lazy(() => import("../work/method-dialog.tsx"));

/** The value and all that it was made from, in the order that they were made. */
function lineageOf(value: Value, values: Value[]): Value[] {
  const needed = new Set([value.name]);
  for (const { name, origin } of values.toReversed()) {
    if (needed.has(name)) for (const input of origin.inputs) needed.add(input);
  }
  return values.filter(({ name }) => needed.has(name));
}

function describeSource(source: Source): string {
  const { licence, credit, note } = source;
  return [
    note,
    whenFetched(source),
    credit && `Credit: ${credit}.`,
    licence && `Licence: ${licence}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** The steps that made a value, and the sources under them. */
export function Method({ value }: { value: Value }) {
  const steps = lineageOf(
    value,
    useThread((state) => state.values),
  );
  const originTitle = useOriginTitle();
  const sources = new Map(
    value.origin.sources.map((each) => [nameSource(each) + describeSource(each), each]),
  );
  const [showsNote, setShowsNote] = useState(false);
  return (
    <aside className="method" aria-label="How it was made">
      <div className="row">
        <h3 className="eyebrow grow">How it was made</h3>
        <Button small onClick={() => setShowsNote(true)}>
          Method note
        </Button>
      </div>
      <Boundary what="The note">
        {showsNote && <MethodDialog name={value.name} onClose={() => setShowsNote(false)} />}
      </Boundary>
      <ol>
        {steps.map((step) => (
          <li key={step.name}>
            <strong>{originTitle(step)}</strong>
            <Arguments given={step.origin.arguments} />
            {step.notes.map((note) => (
              <p key={note} className="hint">
                <Titled>{note}</Titled>
              </p>
            ))}
            <button type="button" onClick={() => currentThread().inspect(step.name)}>
              {titleOf(step)}, {sizeOf(step)}
            </button>
          </li>
        ))}
      </ol>
      {sources.size > 0 && <h3 className="eyebrow">Sources</h3>}
      {[...sources].map(([key, source]) => (
        <p key={key}>
          <strong>{nameSource(source)}</strong>
          <br />
          <span className="hint">{describeSource(source)}</span>
        </p>
      ))}
    </aside>
  );
}
