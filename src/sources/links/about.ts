import { cleanText, cut } from "../../base/text.ts";
import type { About } from "./service.ts";

const MAX_CHARACTERS = { title: 150, publisher: 200, licence: 400, updated: 30 };

/** Fills in what is known so far. A catalogue says more of a data set than the service that it points to. */
export function withAbout(known: About, found: About = {}): About {
  const entries = Object.entries(MAX_CHARACTERS).map(([name, length]) => {
    const key = name as keyof About;
    return [key, known[key] ?? (cut(plainText(found[key] ?? ""), length) || undefined)];
  });
  return Object.fromEntries(entries);
}

/** Portals keep their terms as HTML. */
function plainText(html: string): string {
  const words = html.slice(0, 20_000).replace(/<\/?[a-z][^<>]*>|&nbsp;/gi, " ");
  return cleanText(words).replaceAll("&amp;", "&").replace(/\s+/g, " ").trim();
}

export function dayOf(milliseconds: number | undefined): string | undefined {
  return milliseconds ? new Date(milliseconds).toJSON()?.slice(0, 10) : undefined;
}
