import { SaxesParser } from "saxes";
import { decode } from "./decode.ts";

/** Names have lost their namespace prefix. */
export interface XmlElement {
  name: string;
  attributes: Record<string, string>;
  children: XmlElement[];
  text: string;
}

const MAX_NESTING = 128;

const localName = (name: string) => name.slice(name.indexOf(":") + 1);

/**
 * Streams a file, and hands over each element with one of `names`, which is then forgotten.
 * Entities that a file declares are never expanded, so it cannot refer to anything else.
 */
export async function eachElement(
  source: { file: string; encoding?: string },
  names: readonly string[],
  take: (element: XmlElement, ancestors: readonly XmlElement[]) => void,
): Promise<void> {
  const open: XmlElement[] = [];
  const parser = new SaxesParser();
  const addText = (text: string) => {
    const element = open.at(-1);
    if (element) element.text += text;
  };
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.on("opentag", ({ name, attributes }) => {
    if (open.length > MAX_NESTING)
      throw new Error(`It nests more than ${MAX_NESTING} levels deep.`);
    open.push({ name: localName(name), attributes, children: [], text: "" });
  });
  parser.on("closetag", () => {
    const element = open.pop();
    if (!element) return;
    if (names.includes(element.name)) take(element, open);
    else open.at(-1)?.children.push(element);
  });
  parser.on("error", ({ message }) => {
    if (!message.includes("XML declaration must be at the start"))
      throw new Error(`It is not valid XML, at line ${message}`);
  });
  for await (const chunk of decode(source.file, source.encoding).chunks) parser.write(chunk);
  parser.close();
}

export function child(element: XmlElement | undefined, name: string): XmlElement | undefined {
  return element?.children.find((other) => other.name === name);
}

export function childText(element: XmlElement | undefined, name: string): string | undefined {
  return child(element, name)?.text.trim() || undefined;
}

/** Those with that name at any depth, in the file's order. */
export function descendants(element: XmlElement | undefined, name: string): XmlElement[] {
  return (element?.children ?? []).flatMap((other) =>
    other.name === name ? [other] : descendants(other, name),
  );
}
