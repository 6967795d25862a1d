import type { ImportJob } from "../../formats/reading/job.ts";
import type { LocalFile } from "../../formats/reading/read.ts";
import type { Bbox } from "../../wire/values.ts";
import type { Web } from "./web.ts";
import type { Condition, FieldType } from "./where/condition.ts";

/** One kind of link. A new one is a file in `services/`, a line in its `index.ts`, and a row of harmless parameters. */
export interface Service {
  /** Whether an address looks like one of its own. */
  recognises(url: URL): boolean;
  /** For an address that does not: whether what it answered does. Gets the reply's two ends. */
  recognisesReply?(text: string): boolean;
  /** Undefined if the link turns out to be something else. */
  open(url: URL, job: LinkJob): Promise<Opened | undefined>;
}

export interface LinkJob extends ImportJob {
  signal: AbortSignal;
  web: Web;
  filter: Filter;
  progress(done: number, total: number): void;
}

/**
 * What the user wants of the rows. A service sends on as much of it as it safely can: it may give
 * rows that do not meet it, but never leave out one that does. All of it is applied again here.
 */
export interface Filter {
  box?: Bbox;
  where?: Condition;
}

/** What a publisher says of a data set. */
export interface About {
  title?: string;
  publisher?: string;
  licence?: string;
  /** The day of its last change. */
  updated?: string;
}

export type Opened = {
  about?: About;
  notes?: string[];
  doubts?: string[];
  /** How the link itself chooses some of the data set's rows. */
  filters?: string[];
} & ({ link: URL } | { choices: Choice[] } | { file: URL } | { saved: LocalFile } | { feed: Feed });

/** One of the layers or files that a link holds. */
export interface Choice {
  id: string;
  label: string;
  link: URL;
}

/** Rows that come a page at a time. */
export interface Feed {
  /** Every column, if the service lists them. */
  fields?: Field[];
  hasShapes: boolean;
  /** Counts the rows, and fetches none until the pages are read. */
  select(filter: Filter): Promise<Selection>;
}

export interface Field {
  name: string;
  /** Without one, the cells decide. */
  type?: FieldType;
  /** Of a column of labels: the column that has their codes, and the codes of each label. */
  coded?: { column: string; codes: Map<string, (string | number)[]> };
}

export interface Selection {
  /** No fewer rows than this may arrive. */
  total?: number;
  /** Ends only once the service has no more, and otherwise throws. */
  pages: AsyncIterable<Page>;
}

export interface Page {
  rows: Row[];
  /** Default: longitude and latitude. */
  crs?: string;
}

export interface Row {
  /** Tells it from every other row, where the service gives the means. */
  key?: string;
  properties: Record<string, unknown>;
  /** GeoJSON or Esri JSON. Null where it has none, and absent in a table that has no shapes. */
  shape?: object | null;
}
