import { keepPreviousData, useQueries, useQuery } from "@tanstack/react-query";
import type { RowPage, RowRequest } from "../../src/wire/rows.ts";
import { queryClient } from "../client/queries.ts";

export type RowQuery = Partial<Pick<RowRequest, "sort" | "search" | "filters" | "rowNumbers">>;

/** Where a table's rows come from. `id` names them for the cache: the same id, the same rows. */
export interface RowSource {
  id: string;
  load: (
    request: RowQuery & { offset: number; limit: number },
    signal?: AbortSignal,
  ) => Promise<RowPage>;
}

export interface Row {
  number: number;
  cells: Record<string, unknown>;
}

const PAGE = 200;
/** The most that the server gives at once. */
const MAX_PAGE_ROWS = 5000;

/** A short stand-in for each list of row numbers, which may be a million long. */
const listKeys = new WeakMap<number[], number>();
let lists = 0;

function pageQuery({ id, load }: RowSource, query: RowQuery, page: number) {
  const { rowNumbers, ...rest } = query;
  if (rowNumbers && !listKeys.has(rowNumbers)) listKeys.set(rowNumbers, lists++);
  return {
    queryKey: [id, rest, rowNumbers && listKeys.get(rowNumbers), page],
    queryFn: ({ signal }: { signal: AbortSignal }) =>
      load({ ...query, offset: page * PAGE, limit: PAGE }, signal),
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 60_000,
  };
}

/** The first page, which has the total. The last query's stays until the next one's is here. */
export function useFirstPage(source: RowSource, query: RowQuery) {
  return useQuery(
    { ...pageQuery(source, query, 0), placeholderData: keepPreviousData },
    queryClient,
  );
}

/** Fetches the pages that hold rows `first` to `last`, and drops those scrolled past on the way. */
export function useRows(source: RowSource, query: RowQuery, first: number, last: number) {
  const firstPage = Math.floor(first / PAGE);
  const length = Math.floor(last / PAGE) - firstPage + 1;
  const queries = Array.from({ length }, (_, at) => pageQuery(source, query, firstPage + at));
  const pages = useQueries({ queries }, queryClient);

  function rowAt(index: number): Row | undefined {
    const page = pages[Math.floor(index / PAGE) - firstPage]?.data;
    const [number, cells] = [page?.rowNumbers[index % PAGE], page?.rows[index % PAGE]];
    return number === undefined || !cells ? undefined : { number, cells };
  }

  return { rowAt, failed: pages.find(({ error }) => error) };
}

/** The numbers of the rows from place `first` to place `last`, whether or not they were drawn. */
export async function rowsBetween(
  { load }: RowSource,
  query: RowQuery,
  first: number,
  last: number,
) {
  const numbers: number[] = [];
  for (let offset = first; offset <= last; offset += MAX_PAGE_ROWS) {
    const limit = Math.min(last - offset + 1, MAX_PAGE_ROWS);
    numbers.push(...(await load({ ...query, offset, limit })).rowNumbers);
  }
  return numbers;
}
