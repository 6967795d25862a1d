import { Problem } from "../../base/problem.ts";
import { someNames } from "../../formats/reading/table.ts";
import type { LinkJob } from "./service.ts";

export function incomplete(why: string): Problem {
  return new Problem("incomplete", `${why} Nothing was stored.`, { status: 502 });
}

export function onlyAPart({ host }: URL): Problem {
  return incomplete(
    `${host} says that this is only a part of its rows. Use the link to the layer, the data set or its export.`,
  );
}

/** `size` completes "The link has …". */
export function tooLarge(size: string, { filter }: LinkJob, columns: string[] = []): Problem {
  const detail =
    filter.box || filter.where
      ? `Within as much of the filter as its service applies, the link has ${size}.`
      : `The link has ${size}.`;
  const listed = columns.length ? ` Its columns are ${someNames(columns, 40)}.` : "";
  return new Problem("too_large", detail, {
    status: 413,
    fixHint: `Take a part of it, with area or where.${listed}`,
  });
}

export function ignoredFilter({ host }: URL, parameter: string): Problem {
  return new Problem(
    "filter_ignored",
    `${host} ignores the link's ${parameter}, and would send every row. Take it out of the link, and give the condition as where.`,
  );
}
