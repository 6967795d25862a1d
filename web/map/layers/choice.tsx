import { Field } from "../../ui/field.tsx";

interface ChoiceProps<Value extends string> {
  label: string;
  value: string | undefined;
  options: readonly (readonly [value: Value, label: string])[];
  /** The label of an option that stands for no value. */
  none?: string;
  onChange: (value: Value | undefined) => void;
}

export function Choice<Value extends string>(props: ChoiceProps<Value>) {
  const { label, value, options, none, onChange } = props;
  return (
    <Field label={label}>
      {(control) => (
        <select
          {...control}
          value={value ?? ""}
          onChange={({ target }) => onChange(options.find(([own]) => own === target.value)?.[0])}
        >
          {none && <option value="">{none}</option>}
          {options.map(([own, text]) => (
            <option key={own} value={own}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}
