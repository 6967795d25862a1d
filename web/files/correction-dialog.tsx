import { useMutation } from "@tanstack/react-query";
import type { FormEvent } from "react";
import type { Reading } from "../../src/wire/reading.ts";
import type { Value } from "../../src/wire/values.ts";
import { readableColumns } from "../table/cells.ts";
import { useThread } from "../threads/current.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { Notice } from "../ui/status.tsx";
import { readingOf, rereadFile } from "./uploads.ts";

interface Question {
  name: keyof Reading;
  label: string;
  /** Each value with its words. Without them, the answer is typed. */
  choices?: [value: string, label: string][];
  hint?: string;
}

const TEXT_QUESTIONS: Question[] = [
  {
    name: "separator",
    label: "Cells are separated by",
    choices: Object.entries({ ",": "Commas", ";": "Semicolons", "\t": "Tabs", "|": "Bars" }),
  },
  { name: "encoding", label: "Text encoding", hint: "Such as utf-8 or windows-1252" },
];

const SHEET_QUESTIONS: Question[] = [
  { name: "headerRow", label: "Column names are in row", hint: "0 if there are none" },
  {
    name: "decimal",
    label: "Decimal mark",
    choices: Object.entries({ ".": "Point (1.5)", ",": "Comma (1,5)" }),
  },
  {
    name: "dateOrder",
    label: "01/02/2024 means",
    choices: Object.entries({ dmy: "1 February", mdy: "January 2" }),
  },
];

function questionsFor({ table, origin }: Value): Question[] {
  const file = String(origin.arguments.file);
  const isText = /\.(csv|tsv|txt)(\.gz)?$/i.test(file);
  const columns = readableColumns(table?.columns ?? []).map(({ name }): [string, string] => [
    name,
    name,
  ]);
  return [
    { name: "longitude", label: "Longitude, or easting", choices: columns },
    { name: "latitude", label: "Latitude, or northing", choices: columns },
    {
      name: "geometry",
      label: "Shapes written as text (WKT)",
      choices: [["none", "None: keep a plain table"], ...columns],
    },
    { name: "crs", label: "Coordinate system", hint: "Such as EPSG:2263" },
    ...(isText ? TEXT_QUESTIONS : []),
    ...(isText || /\.xlsx$/i.test(file) ? SHEET_QUESTIONS : []),
  ];
}

export function CorrectionDialog({ value, onClose }: { value: Value; onClose: () => void }) {
  const threadId = useThread((state) => state.id);
  const used: Record<string, unknown> = readingOf(threadId, value.name) ?? value.origin.arguments;
  const usedFor = (name: string) => String(used[name] ?? "");
  const reread = useMutation({
    mutationFn: (corrections: Record<string, string>) => rereadFile(value.name, corrections),
    onSuccess: onClose,
  });

  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    const answers = [...new FormData(event.currentTarget)].map(
      ([name, answer]) => [name, String(answer)] as const,
    );
    const changed = answers.filter(([name, answer]) => answer !== "" && answer !== usedFor(name));
    if (changed.length === 0) onClose();
    else reread.mutate(Object.fromEntries(changed));
  }

  return (
    <Dialog title={`How to read ${value.origin.arguments.file}`} onClose={onClose}>
      <form className="stack" onSubmit={submit}>
        <div className="reading-fields">
          {questionsFor(value).map(({ name, label, choices, hint }) => (
            <Field key={name} label={label} hint={hint}>
              {(control) =>
                choices ? (
                  <select {...control} name={name} defaultValue={usedFor(name)}>
                    <option value="">Work it out</option>
                    {choices.map(([choice, words]) => (
                      <option key={choice} value={choice}>
                        {words}
                      </option>
                    ))}
                  </select>
                ) : (
                  <input
                    {...control}
                    name={name}
                    defaultValue={usedFor(name)}
                    placeholder="Work it out"
                  />
                )
              }
            </Field>
          ))}
        </div>
        {reread.error && <Notice tone="danger">{reread.error.message}</Notice>}
        <div className="dialog-actions">
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" type="submit" disabled={reread.isPending}>
            {reread.isPending ? "Reading…" : "Read it again"}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
