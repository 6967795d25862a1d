import { type FormEvent, useId, useState } from "react";
import type { ModelChoice, ModelList } from "../../src/wire/models.ts";
import { Button } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";

/** The choice of a server that speaks OpenAI's protocol at an address of its own. */
const COMPATIBLE = "compatible";

interface ProviderFormProps {
  list: ModelList;
  onChoose: (choice: ModelChoice) => void;
}

export function ProviderForm({ list: { providers, canSetBaseUrl }, onChoose }: ProviderFormProps) {
  const [chosen, setChosen] = useState(providers[0]?.id);
  const provider = providers.find(({ id }) => id === chosen);
  const suggestionsId = useId();

  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const read = (name: string) => form.get(name)?.toString().trim() || undefined;
    const model = `${provider?.id ?? "openai"}:${read("model")}`;
    onChoose({ model, apiKey: read("apiKey"), baseUrl: read("baseUrl") });
  }

  const keyHint = (
    <>
      {provider?.hasServerKey && "Leave it empty to use the server's. "}
      It stays in this browser tab, goes with each question, and is never stored on the server.{" "}
      {provider && (
        <a href={provider.keysUrl} target="_blank" rel="noreferrer">
          Get a key
        </a>
      )}
    </>
  );

  return (
    <form className="stack" onSubmit={submit}>
      <Field label="Provider">
        {(control) => (
          <select {...control} value={chosen} onChange={({ target }) => setChosen(target.value)}>
            {providers.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
            {canSetBaseUrl && <option value={COMPATIBLE}>Another server (LM Studio, vLLM…)</option>}
          </select>
        )}
      </Field>
      {/* Keyed, so that one provider's key is never sent to the next. */}
      <div key={chosen} className="stack">
        {!provider && (
          <Field label="Address">
            {(control) => (
              <input
                {...control}
                name="baseUrl"
                type="url"
                placeholder="http://localhost:1234/v1"
                required
              />
            )}
          </Field>
        )}
        <Field label="Model">
          {(control) => (
            <input
              {...control}
              name="model"
              list={suggestionsId}
              defaultValue={provider?.suggested[0]}
              required
            />
          )}
        </Field>
        <datalist id={suggestionsId}>
          {provider?.suggested.map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
        <Field label="API key" hint={keyHint}>
          {(control) => (
            <input
              {...control}
              name="apiKey"
              type="password"
              autoComplete="off"
              required={provider?.hasServerKey === false}
            />
          )}
        </Field>
      </div>
      <div className="dialog-actions">
        <Button variant="primary" type="submit">
          Test and use
        </Button>
      </div>
    </form>
  );
}
