import { FileUp } from "lucide-react";
import { useState } from "react";
import { activitiesIn } from "../../src/transcript/calls.ts";
import type { SwapRequest } from "../../src/wire/replays.ts";
import type { Value } from "../../src/wire/values.ts";
import { type Staged, useStaging } from "../files/staging.tsx";
import { useLibrary } from "../library/queries.ts";
import { useThread } from "../threads/current.ts";
import { Button } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { titleOf } from "../ui/format.ts";

export type Swaps = Record<string, SwapRequest>;

const isFile = ({ origin, kind }: Value) => origin.type === "upload" && kind !== "json";

/** The files and library tables that a step or a figure read; or if none was, all of them. */
function useInputs(): Value[] {
  const values = useThread((state) => state.values);
  const turns = useThread((state) => state.turns);
  const claims = turns
    .flatMap(({ messages }) => activitiesIn(messages, "answer.grounding"))
    .flatMap((verdicts) => verdicts.claims);
  const read = new Set([
    ...values.flatMap(({ origin }) => origin.inputs),
    ...claims.map(({ source }) => source?.name),
  ]);
  const inputs = values.filter((value) => isFile(value) || value.origin.type === "library");
  const used = inputs.filter(({ name }) => read.has(name));
  return used.length > 0 ? used : inputs.filter(({ replacedBy }) => !replacedBy);
}

/** For each input, a choice of what to read in its place: a new file, another upload, or the library's. */
export function SwapFields({
  swaps,
  onChange,
}: {
  swaps: Swaps;
  onChange: (swaps: Swaps) => void;
}) {
  const inputs = useInputs();
  const files = useThread((state) => state.values).filter((it) => isFile(it) && !it.replacedBy);
  const library = useLibrary(inputs.length > 0).data ?? [];
  const [staged, setStaged] = useState<Staged[]>([]);
  const staging = useStaging();

  const fields = inputs.map((input) => {
    const { [input.name]: chosen, ...others } = swaps;
    const choose = (swap?: SwapRequest) =>
      onChange(swap ? { ...others, [input.name]: swap } : others);
    const addressOf = ({ threadId, value }: Staged) => ({ threadId, value });
    const keptAs =
      input.origin.type === "library" ? String(input.origin.arguments.name) : undefined;
    const groups: Record<string, [label: string, swap: SwapRequest][]> = {
      "New files": staged.map((part) => [part.title, addressOf(part)]),
      "In this conversation": files
        .filter((it) => it !== input)
        .map((it) => [`${titleOf(it)} (${it.name})`, it.name]),
      "In your library": library
        .filter(({ name }) => name !== keptAs)
        .map(({ name, version }) => [`${name}, version ${version}`, { library: name }]),
    };
    const newest = library.find(({ name }) => name === keptAs);
    const follows = newest && !input.key.endsWith(`/${keptAs}_v${input.origin.arguments.version}`);
    function onStaged(parts: Staged[]): void {
      setStaged([...parts, ...staged]);
      const namesake = parts.find(
        ({ title }) => input.file?.part && title.endsWith(`: ${input.file.part}`),
      );
      const part = namesake ?? parts[0];
      choose(part && addressOf(part));
    }
    return (
      <Field key={input.name} label={`In place of ${titleOf(input)}`}>
        {(control) => (
          <div className="row">
            <select
              {...control}
              value={JSON.stringify(chosen ?? null)}
              onChange={({ target }) => choose(JSON.parse(target.value))}
            >
              <option value="null">
                {follows
                  ? `The newest, version ${newest.version}`
                  : `The same ${keptAs ? "version" : "file"}`}
              </option>
              {Object.entries(groups)
                .filter(([, options]) => options.length > 0)
                .map(([label, options]) => (
                  <optgroup key={label} label={label}>
                    {options.map(([text, swap]) => (
                      <option key={JSON.stringify(swap)} value={JSON.stringify(swap)}>
                        {text}
                      </option>
                    ))}
                  </optgroup>
                ))}
            </select>
            <Button
              icon={FileUp}
              aria-label={`New file in place of ${input.name}`}
              disabled={staging.isBusy}
              onClick={() => staging.choose(onStaged)}
            >
              New file
            </Button>
          </div>
        )}
      </Field>
    );
  });
  return (
    <>
      {fields}
      {staging.status}
    </>
  );
}
