import { createHash } from "node:crypto";
import type { Page } from "./service.ts";

export const digestOf = (content: unknown): string =>
  createHash("sha1").update(JSON.stringify(content)).digest("base64");

export interface Paging {
  /** The page that starts at a row, counted from 0. `isLast` only if the service says so. */
  pageAt(offset: number): Promise<Page & { isLast?: boolean }>;
  /** Hears that the service ignores the offset, after so many rows. To refuse them, it throws. */
  onRepeat(rows: number): void;
}

/**
 * Goes on by the rows that arrive, until a page is empty. A short page proves nothing, as a service
 * may lower the size that it is asked for.
 */
export async function* byOffset({ pageAt, onRepeat }: Paging): AsyncGenerator<Page> {
  const seen = new Set<string>();
  for (let offset = 0; ; ) {
    const page = await pageAt(offset);
    if (page.rows.length === 0) return;
    const digest = digestOf(page.rows);
    if (seen.has(digest)) return onRepeat(offset);
    seen.add(digest);
    yield page;
    if (page.isLast) return;
    offset += page.rows.length;
  }
}
