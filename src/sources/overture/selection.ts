import type { Bbox, Source } from "../../wire/values.ts";

export interface SelectOptions {
  signal?: AbortSignal;
  /** In bytes downloaded. */
  progress?(done: number, total: number): void;
  /**
   * A condition that also decides which row groups are fetched. For places it may read only
   * `name_key` and `other_keys`; for divisions, anything but `geometry`.
   */
  where?: string;
  /** Makes do with the part that is cached: enough to find a name in, but never to count. */
  cachedOnly?: boolean;
  /** A larger download is refused. */
  mostBytes?: number;
}

/** Flat rows on the local disk. */
export interface LocalRows {
  /** For a FROM clause. It holds the rows asked for, and others from round about. */
  held: string;
  /** The release, or the name of the file used in its place. */
  source: Source;
  /** Where the data ends, when it is an extract rather than the world. */
  extent?: Bbox;
}

export interface Selection extends LocalRows {
  /** For a FROM clause: the rows that meet the boxes and the condition. */
  sql: string;
}

const RELEASE = /\d{4}-\d\d-\d\d\.\d+/;

export function releaseIn(text: string): string | undefined {
  return RELEASE.exec(text)?.[0];
}

/** "Overture places, release 2026-11-18.0". */
export function describeSource({ name, release }: Source): string {
  return release ? `${name}, release ${release}` : name;
}

/** The source of files that a setting names. Only their last path segment is told. */
export function extractSource(source: Source, location: string): Source {
  const release = releaseIn(location);
  const name = location.split(/[\\/]/).findLast((segment) => /^[^*]+$/.test(segment));
  return release
    ? { ...source, release }
    : { ...source, name: `${source.name} (extract ${name}, release not recorded)` };
}

export function megabytes(bytes: number): string {
  return `${(bytes / 1e6).toLocaleString("en-US", { maximumFractionDigits: 1 })} MB`;
}
