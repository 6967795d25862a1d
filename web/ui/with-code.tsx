import { createElement } from "react";

/** A sentence from the server, with what it has between backticks set as code. */
export function WithCode({ text }: { text: string }) {
  const parts = text
    .split("`")
    .map((part, at) => (at % 2 ? createElement("code", {}, part) : part));
  return createElement("span", {}, ...parts);
}
