const VARIABLE = /\$\{(\w+)(?::-([^}]*))?\}/g;

export interface Filled {
  text: string;
  /** The variables that it named, each with its value unless it has none. */
  variables: { name: string; value: string | undefined }[];
}

/** Fills in `${NAME}` and `${NAME:-default}` in a text of the config file. */
export function fillVariables(
  written: string,
  environment: Readonly<Record<string, string | undefined>>,
): Filled {
  const variables: Filled["variables"] = [];
  const text = written.replace(VARIABLE, (_, name: string, fallback?: string) => {
    const value = environment[name] ?? fallback;
    variables.push({ name, value });
    return value ?? "";
  });
  return { text, variables };
}
