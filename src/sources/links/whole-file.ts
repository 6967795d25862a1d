import { z } from "zod";
import { parseJson } from "../../base/json.ts";
import { parameterOf } from "./address.ts";
import type { Download } from "./download.ts";
import { onlyAPart } from "./problems.ts";
import { refusal } from "./web.ts";

const SAYS_MORE = /"(exceededTransferLimit|records_truncated)"\s*:\s*true/;
/** These say so only beside the rows. In a row, they are data. */
const NEXT_PAGE =
  /"((@?odata\.)?next_?(page)?_?(ur[il]|link|token|cursor)?"\s*:\s*("[^"]|[1-9])|has_?(more|next)"\s*:\s*true)/i;
const TOTAL =
  /"(?:total_?(?:count|results|records|features)|numberMatched|nhits|@odata\.count)"\s*:\s*(\d+)/i;
const PAGING = "limit offset page per_page page_size rows count $top $limit maxFeatures".split(" ");

const failure = z.union([
  z.object({ error: z.object({ message: z.string() }) }).transform(({ error }) => error.message),
  z.object({ error: z.literal(true), message: z.string() }).transform(({ message }) => message),
]);

/** Throws if what was taken for a file is an error, or says that it is one page. */
export function refuseIfNotWhole({ ends, url, hasNext }: Download): void {
  if (hasNext) throw onlyAPart(url);
  if (!/^\s*\{/.test(ends)) return;
  const words = failure.safeParse(parseJson(ends)).data;
  if (words) throw refusal({ url, status: 200 }, words);
  const stated = (name: string) => Number(new RegExp(`"${name}"\\s*:\\s*(\\d+)`).exec(ends)?.[1]);
  const isShort = stated("numberReturned") < stated("numberMatched");
  if (isShort || SAYS_MORE.test(ends) || NEXT_PAGE.test(besideRows(ends))) throw onlyAPart(url);
}

/** The number of rows that a reply says there are, on all of its pages. */
export function statedTotal({ ends }: Download): number {
  return Number(TOTAL.exec(besideRows(ends))?.[1] ?? 0);
}

/** Nothing tells how an unknown service pages, so its link is followed as it is. */
export function doubtOnPaging(url: URL): string[] {
  const given = PAGING.filter((name) => /^[1-9]\d*$/.test(parameterOf(url, name) ?? ""));
  return given.length ? [`The link's ${given.join(" and ")} may leave out rows.`] : [];
}

/** What one JSON object holds before and after its lists. A record on each line is no such object. */
function besideRows(ends: string): string {
  if (!/^\s*\{/.test(ends) || /^\{.*\}\r?\n\{/.test(ends) || !ends.includes("[")) return "";
  return ends.slice(0, ends.indexOf("[")) + ends.slice(ends.lastIndexOf("]"));
}
