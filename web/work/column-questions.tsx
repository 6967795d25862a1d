import { ArrowRight } from "lucide-react";
import { useState } from "react";
import type { ColumnQuestion, Mapping } from "../../src/wire/replays.ts";
import { Field } from "../ui/field.tsx";
import { Notice } from "../ui/status.tsx";

type Column = ColumnQuestion["columns"][number];

const fieldName = (input: string, kind: "column" | "reading", at: number) =>
  `${input}/${kind}/${at}`;

/** An earlier mapping, with what the form says of each question. */
export function mappingIn(
  form: HTMLFormElement,
  questions: ColumnQuestion[],
  earlier: Mapping,
): Mapping {
  const fields = new FormData(form);
  const mapping = { ...earlier };
  for (const { input, columns, readings } of questions) {
    const chosen = (kind: "column" | "reading", at: number) =>
      JSON.parse(String(fields.get(fieldName(input, kind, at)) || "null"));
    const corrections = readings.flatMap((_, at) => chosen("reading", at) ?? []);
    mapping[input] = {
      columns: {
        ...earlier[input]?.columns,
        ...Object.fromEntries(columns.map(({ name }, at) => [name, chosen("column", at)])),
      },
      reading:
        corrections.length > 0
          ? Object.assign({}, earlier[input]?.reading, ...corrections)
          : earlier[input]?.reading,
    };
  }
  return mapping;
}

function ColumnRow({
  column,
  name,
  candidates,
}: { column: Column; name: string } & Pick<ColumnQuestion, "candidates">) {
  const proposed = column.proposed ? JSON.stringify(column.proposed) : "";
  const [chosen, setChosen] = useState(proposed);
  const examples = candidates.find((it) => JSON.stringify(it.name) === chosen)?.examples;
  return (
    <li className="column-match">
      <div>
        <code className="column-earlier truncate">{column.name}</code>
        <p className="hint truncate">{column.examples.join(" · ")}</p>
      </div>
      <ArrowRight />
      <div>
        <select
          className="input"
          name={name}
          aria-label={`${column.name} is now`}
          required
          value={chosen}
          onChange={({ target }) => setChosen(target.value)}
        >
          <option value="" disabled>
            Choose…
          </option>
          {candidates.map((it) => (
            <option key={it.name} value={JSON.stringify(it.name)}>
              {it.name}
            </option>
          ))}
          <option value="null">It is not in this file</option>
        </select>
        <p className="hint truncate">{examples?.join(" · ")}</p>
      </div>
      {chosen === proposed && (
        <p className="hint column-why">{proposed ? `Proposed. ${column.why}` : column.why}</p>
      )}
    </li>
  );
}

/** Which new column is which earlier one. A proposal is chosen already, and counts only once sent. */
export function ColumnQuestions({ input, title, columns, candidates, readings }: ColumnQuestion) {
  return (
    <fieldset className="stack">
      <legend className="visually-hidden">Columns of {title}</legend>
      <div role="status">
        <Notice tone="warning">
          The columns of <strong>{title}</strong> are not the same as before. Check which is which.
          Nothing is worked out until you do.
        </Notice>
      </div>
      <ul>
        <li className="column-match eyebrow" aria-hidden>
          <span>Before</span>
          <span />
          <span>Now</span>
        </li>
        {columns.map((column, at) => (
          <ColumnRow
            key={column.name}
            column={column}
            name={fieldName(input, "column", at)}
            candidates={candidates}
          />
        ))}
      </ul>
      {readings.map(({ text, examples, choices }, at) => (
        <Field key={text} label={text}>
          {(control) => (
            <select {...control} name={fieldName(input, "reading", at)}>
              <option value="">Leave it open</option>
              {choices.map(({ label, preview, corrections }) => (
                <option key={label} value={JSON.stringify(corrections)}>
                  {label} ({examples[0]}: {preview[0]})
                </option>
              ))}
            </select>
          )}
        </Field>
      ))}
    </fieldset>
  );
}
