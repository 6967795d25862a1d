import type { NeededSecret } from "../../src/wire/replays.ts";
import { Field } from "../ui/field.tsx";

/** Parts of addresses that the server did not keep. */
export function Secrets({ needed }: { needed: NeededSecret[] }) {
  return needed.map(({ name, host, parameter }, index) => {
    const earlier = needed
      .slice(0, index)
      .filter((other) => other.host === host && other.parameter === parameter).length;
    return (
      <Field
        key={name}
        label={`“${parameter}” in ${earlier ? `address ${earlier + 1}` : "the address"} at ${host}`}
        hint={
          index === needed.length - 1 &&
          "What may be a secret is never stored. Paste it as it was in the address."
        }
      >
        {(control) => (
          <input {...control} name={name} type="password" autoComplete="off" required />
        )}
      </Field>
    );
  });
}

export function secretsIn(form: HTMLFormElement, needed: NeededSecret[]): Record<string, string> {
  const fields = new FormData(form);
  return Object.fromEntries(needed.map(({ name }) => [name, String(fields.get(name) ?? "")]));
}
