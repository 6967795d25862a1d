import { customAlphabet } from "nanoid";

const alphanumeric = customAlphabet(
  "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
);

export function newId(): string {
  return alphanumeric(16);
}

/** Nine letters or digits: Mistral's rule, which every other provider also accepts. */
export function newCallId(): string {
  return alphanumeric(9);
}
