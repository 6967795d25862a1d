import { GEOGRAPHIC } from "../intent.ts";

export const WORLDVIEW_URL = "https://worldview.earthdata.nasa.gov/";

/** The values of `p`, by the CRS that each stands for. */
export const PROJECTIONS = new Map([
  [GEOGRAPHIC, "geographic"],
  ["EPSG:3413", "arctic"],
  ["EPSG:3031", "antarctic"],
]);

const LINK =
  /(?<![\w./=@-])(?:https?:\/\/)?(?:worldview\.earthdata\.nasa\.gov|(?:www\.)?earthdata\.nasa\.gov\/labs\/worldview)\/?\?[^\s<>"]+/i;

/** The first Worldview link in a text, without the punctuation of the sentence around it. */
export function findWorldviewLink(text: string): string | undefined {
  const link = LINK.exec(text)?.[0];
  if (!link) return undefined;
  let end = link.length;
  // A closing bracket belongs to the link only if it closes a layer's modifiers.
  let unopened = link.split(")").length - link.split("(").length;
  for (; ; end--) {
    const last = link.charAt(end - 1);
    if (last === ")" && unopened > 0) unopened--;
    else if (!".,;:!?'`*]".includes(last)) return link.slice(0, end);
  }
}
