import { type FormEvent, useState } from "react";
import type { Call } from "../../src/transcript/calls.ts";
import { titleOf } from "../../src/transcript/titles.ts";
import { useThread } from "../threads/current.ts";
import { Button } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { sendMessage } from "./actions.ts";
import { commandFor } from "./command.ts";

/** A link was refused for its size, and a part of it could be had. */
export function offersFilter(call: Call | undefined): call is Call {
  const { error, fix_hint: advice } = call?.failure ?? {};
  return error === "too_large" && advice !== undefined && typeof call?.arguments.url === "string";
}

/** Makes the call again, for an area or a condition. */
export function LinkFilter({ call }: { call: Call }) {
  const areas = useThread(({ values }) => values).filter(({ table }) =>
    table?.geometryTypes?.some((type) => type.endsWith("Polygon")),
  );
  const [chosen, choose] = useState<string>();
  const [where, setWhere] = useState(String(call.arguments.where ?? ""));
  const area = chosen ?? areas.findLast(({ role }) => role === "area")?.name ?? "";

  function load(event: FormEvent): void {
    event.preventDefault();
    const given = { ...call.arguments, area: area && `@state:${area}`, where: where.trim() };
    const filled = Object.entries(given).filter(([, argument]) => argument !== "");
    void sendMessage(commandFor(call.tool, Object.fromEntries(filled)));
  }

  return (
    <form className="link-filter card" aria-label="Load a part" onSubmit={load}>
      <Field
        label="Area"
        hint={areas.length === 0 && "Draw a shape on the map, and it is offered here."}
      >
        {(control) => (
          <select {...control} value={area} onChange={({ target }) => choose(target.value)}>
            <option value="">Anywhere</option>
            {areas.map((value) => (
              <option key={value.name} value={value.name}>
                {titleOf(value)}
              </option>
            ))}
          </select>
        )}
      </Field>
      <Field label="Where">
        {(control) => (
          <input
            {...control}
            spellCheck={false}
            placeholder="year >= 2024 AND status = 'Open'"
            value={where}
            onChange={({ target }) => setWhere(target.value)}
          />
        )}
      </Field>
      <Button variant="primary" type="submit" disabled={!area && !where.trim()}>
        Load this part
      </Button>
    </form>
  );
}
