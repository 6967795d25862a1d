import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { type FormEvent, useState } from "react";
import type { Reading } from "../../src/wire/reading.ts";
import type { Value } from "../../src/wire/values.ts";
import { api } from "../client/api.ts";
import { readableColumns } from "../table/cells.ts";
import { useThread } from "../threads/current.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { Loading, Notice } from "../ui/status.tsx";
import { fieldsFor, type ReadingField } from "./reading-fields.ts";
import { PreviewTable } from "./reading-preview.tsx";
import { rereadFile } from "./uploads.ts";
import { sentencesOf } from "./wording.ts";

interface ChoiceProps {
  field: ReadingField;
  chosen: string;
  onChoose: (choice: string) => void;
}

function Choice({ field: { label, hint, choices }, chosen, onChoose }: ChoiceProps) {
  const options = choices && {
    ...(!(chosen in choices) && { [chosen]: chosen || "Work it out" }),
    ...choices,
  };
  return (
    <Field label={label} hint={hint}>
      {(control) =>
        options ? (
          <select {...control} value={chosen} onChange={({ target }) => onChoose(target.value)}>
            {Object.entries(options).map(([choice, words]) => (
              <option key={choice} value={choice}>
                {words}
              </option>
            ))}
          </select>
        ) : (
          <input
            {...control}
            value={chosen}
            placeholder="Work it out"
            onChange={({ target }) => onChoose(target.value)}
          />
        )
      }
    </Field>
  );
}

/** Every choice in reading a file, over a preview of what those choices give. */
export function CorrectionDialog({ value, onClose }: { value: Value; onClose: () => void }) {
  const id = useThread((state) => state.id);
  const { name } = value;
  const [changes, setChanges] = useState<Record<string, string>>({});
  const [types, setTypes] = useState<NonNullable<Reading["types"]>>({});
  const [missing, setMissing] = useState<Reading["missing"]>();
  const given = Object.entries(changes).filter(([, choice]) => choice !== "");
  const json: Reading = {
    ...Object.fromEntries(given),
    ...(missing && { missing }),
    ...(Object.keys(types).length > 0 && { types }),
  };
  const isHalfPair =
    Boolean(json.longitude) !== Boolean(json.latitude) && !value.file?.reading.longitude;
  const preview = useQuery({
    queryKey: ["reading", id, name, json],
    queryFn: ({ signal }) =>
      api("POST /threads/:id/files/:name/preview", { id, name, json, signal }),
    placeholderData: keepPreviousData,
    staleTime: Number.POSITIVE_INFINITY,
    retry: false,
    enabled: !isHalfPair,
  });
  const reread = useMutation({ mutationFn: () => rereadFile(name, json), onSuccess: onClose });

  const used = preview.data?.reading ?? value.file?.reading ?? {};
  const columns = readableColumns(preview.data?.columns ?? value.table?.columns ?? []);
  const hasTotals = value.file?.setAside.rows.some(({ reason }) => reason === "total") ?? false;
  const groups = fieldsFor(
    used,
    columns.map((column) => column.name),
    hasTotals,
  );
  const asked = preview.data?.questions.map(({ text }) => text) ?? [];
  const warning = [...asked, preview.data && sentencesOf(preview.data).doubts].join(" ").trim();
  const failure = reread.error ?? preview.error;

  function choose(field: ReadingField["name"], choice: string): void {
    // Two columns and one are rival ways to say where a row is.
    const rivals =
      field === "geometry"
        ? ["longitude", "latitude"]
        : field.endsWith("itude")
          ? ["geometry"]
          : [];
    const kept = Object.entries(changes).filter(([other]) => !rivals.includes(other));
    setChanges({ ...Object.fromEntries(kept), [field]: choice });
  }

  function submit(event: FormEvent): void {
    event.preventDefault();
    if (Object.keys(json).length === 0) onClose();
    else reread.mutate();
  }

  return (
    <Dialog
      variant="wide"
      title={`How to read ${value.file?.name ?? value.origin.arguments.file}`}
      onClose={onClose}
    >
      <form className="stack" onSubmit={submit}>
        {preview.data && (
          <PreviewTable
            preview={preview.data}
            isStale={preview.isFetching}
            types={types}
            onType={setTypes}
          />
        )}
        {preview.isLoading && <Loading>Reading…</Loading>}
        {failure ? (
          <Notice tone="danger">{failure.message}</Notice>
        ) : (
          warning && <Notice tone="warning">{warning}</Notice>
        )}
        {Object.entries(value.file?.reading.missing ?? {})
          .filter(([, marks]) => marks.length > 0)
          .map(([column, marks]) => (
            <label key={column} className="row">
              <input
                type="checkbox"
                checked={missing?.[column]?.length !== 0}
                onChange={({ target }) =>
                  setMissing({ ...missing, [column]: target.checked ? marks : [] })
                }
              />
              In {column}, {marks.join(" or ")} means no data
            </label>
          ))}
        {groups.map((fields) => (
          <div key={fields[0]?.name} className="reading-fields">
            {fields.map((field) => (
              <Choice
                key={field.name}
                field={field}
                chosen={changes[field.name] ?? String(used[field.name] ?? "")}
                onChoose={(choice) => choose(field.name, choice)}
              />
            ))}
          </div>
        ))}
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
