import { SaxesParser } from "saxes";

/** Names have lost their namespace prefix. */
export interface XmlElement {
  name: string;
  attributes: Record<string, string>;
  children: XmlElement[];
  text: string;
}

const MAX_NESTING = 128;

const localName = (name: string) => name.slice(name.indexOf(":") + 1);

type Take = (element: XmlElement, ancestors: readonly XmlElement[]) => void;

/** Streams a document, and hands over each element with one of `names`, which is then forgotten. */
export async function eachElement(
  chunks: AsyncIterable<string>,
  names: readonly string[],
  take: Take,
): Promise<void> {
  const parser = createParser(names, take);
  for await (const chunk of chunks) parser.write(chunk);
  parser.close();
}

/** The elements with that name, at any depth. */
export function elementsIn(xml: string, name: string): XmlElement[] {
  const found: XmlElement[] = [];
  const parser = createParser([name], (element) => found.push(element));
  parser.write(xml).close();
  return found;
}

/** Entities that a document declares are never expanded, so it cannot refer to anything else. */
function createParser(names: readonly string[], take: Take): SaxesParser {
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
  return parser;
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
