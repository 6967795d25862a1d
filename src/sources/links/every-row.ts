import { Problem } from "../../base/problem.ts";
import { count } from "../../base/text.ts";
import { incomplete } from "./problems.ts";
import type { Feed, Filter, LinkJob, Page, Selection } from "./service.ts";
import { isRefusal } from "./web.ts";
import { meansTheSame, rewrite } from "./where/condition.ts";

/** Each row of a feed once. It ends only if all have come, and otherwise throws. `tooMany` makes the refusal. */
export async function* everyRow(
  feed: Feed,
  filter: Filter,
  { config: { MAX_LINK_ROWS }, progress }: LinkJob,
  tooMany: (size: string) => Problem,
): AsyncGenerator<Page> {
  const { total, pages } = await select(feed, filter);
  const limit = `the limit is ${MAX_LINK_ROWS.toLocaleString("en-US")} (MAX_LINK_ROWS)`;
  if (total && total > MAX_LINK_ROWS) throw tooMany(`${count(total, "row")}, and ${limit}`);
  if (total) progress(0, total);

  const seen = new Set<string | undefined>();
  let arrived = 0;
  let hasOverlapped = false;
  const soFar = () =>
    total && total > arrived
      ? `${arrived.toLocaleString("en-US")} of ${count(total, "row")}`
      : count(arrived, "row");
  try {
    for await (const page of pages) {
      const rows = page.rows.filter(({ key }) => key === undefined || !seen.has(key));
      for (const { key } of rows) seen.add(key);
      arrived += rows.length;
      hasOverlapped ||= rows.length < page.rows.length;
      if (hasOverlapped && total === undefined) break;
      if (arrived > MAX_LINK_ROWS) throw tooMany(`too many rows: ${limit}`);
      if (total) progress(arrived, Math.max(total, arrived));
      if (rows.length > 0) yield { ...page, rows };
    }
  } catch (error) {
    const isFailure =
      isRefusal(error) || (error instanceof Problem && error.kind === "unreachable");
    throw isFailure && arrived > 0
      ? incomplete(`It failed after ${soFar()}. ${error.message}`)
      : error;
  }
  if (arrived < (total ?? 0))
    throw incomplete(`The service sent only ${soFar()}. It may have changed meanwhile: try again.`);
  // Pages that overlap are in no fixed order, and only an exact total can show that no row was missed.
  if (hasOverlapped && arrived !== total)
    throw incomplete("The service sent some rows twice, so it may have left out others.");
}

/** A service that cannot take the condition can still send its rows, to be tested here. */
async function select(feed: Feed, filter: Filter): Promise<Selection> {
  const where = rewrite(filter.where, (test) => (meansTheSame(test) ? test : undefined));
  try {
    return await feed.select({ ...filter, where });
  } catch (error) {
    if (!where || !isRefusal(error)) throw error;
    return feed.select({ box: filter.box });
  }
}
