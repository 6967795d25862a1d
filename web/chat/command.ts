/** JSON, but with real line breaks where no backslash makes that ambiguous. Commands take both. */
function written(argument: unknown): string {
  const isPlain = typeof argument === "string" && !argument.includes("\\");
  return isPlain ? `"${argument.replaceAll('"', '\\"')}"` : JSON.stringify(argument);
}

/** The slash command that makes a call. */
export function commandFor(tool: string, given: Record<string, unknown>): string {
  const words = Object.entries(given).map(([name, argument]) => `${name}=${written(argument)}`);
  return `/${tool} ${words.join(" ")}`;
}
