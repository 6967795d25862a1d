import { elementsIn, type XmlElement } from "../../../../base/xml.ts";
import { refusal, type WebReply } from "../../web.ts";

/** It may come under any status, and even after some rows. */
const EXCEPTION =
  /<(?:\w+:)?(?:ExceptionText|ServiceException)(?:\s[^<>]*)?>\s*(?:<!\[CDATA\[)?([^<]*)/;

/** The element with that name, which has to be there. */
export function rootOf(reply: WebReply, name: string): XmlElement {
  const encoding = /^[^>]*encoding=["']([\w-]+)/.exec(reply.body.toString("latin1", 0, 200))?.[1];
  let root: XmlElement | undefined;
  try {
    [root] = elementsIn(new TextDecoder(encoding).decode(reply.body), name);
  } catch {
    // What is not XML is refused below, in the service's own words if it has any.
  }
  if (!root || reply.status !== 200 || complaintIn(reply)) throw refusal(reply, complaintIn(reply));
  return root;
}

export function complaintIn({ body }: WebReply): string | undefined {
  return body.includes("Exception")
    ? EXCEPTION.exec(String(body))?.[1]?.replace(/\s+/g, " ")
    : undefined;
}
