import type { Column } from "../../wire/values.ts";

/** A worker's one argument, as JSON. */
export interface WorkerSettings {
  extensionDir: string;
  /** For the server's own SQL, and for SQL in the box. */
  memoryMb: { own: number; box: number };
  /** The worker's alone, and removed when it ends. */
  folders: { spill: string; boxSpill: string; box: string };
}

export type Parameter = string | number | boolean | null | string[];

export type Cell = string | number | Uint8Array | null | undefined;

/** Rows that travel with a statement, which reads them as a temporary table. */
export interface GivenTable {
  name: string;
  /** DuckDB's type for each column. */
  columns: Record<string, string>;
  rows: Cell[][];
}

export interface Statement {
  sql: string;
  parameters?: Record<string, Parameter>;
  given?: GivenTable;
}

/** One Parquet file that is lent to a single query, or files among the sandbox's shared paths. */
export type SandboxTable = { name: string } & ({ file: string } | { sharedFiles: string[] });

/** Files and folders that every query may read. */
export interface SharedPaths {
  files: string[];
  folders: string[];
}

export interface BoxedQuery {
  shared: SharedPaths;
  sql: string;
  tables: SandboxTable[];
  maxRows: number;
}

/** A JSON list of rows, or the file that holds one. */
export type Batch = { text: string } | { file: string };

/** What a worker can be asked, one thing at a time. Rows travel as JSON text. */
export interface Tasks {
  start(box: SharedPaths | null): { spatial: boolean };
  run(input: Statement): void;
  rows(input: Statement): string;
  /** Reports batches of rows as it goes, the later ones as files in `folder`. */
  spool(input: Statement & { folder: string; isBounded?: boolean }): void;
  writeBoxed(input: BoxedQuery & { output: string }): number;
  readBoxed(input: BoxedQuery): { columns: Column[]; rows: string };
}

export type TaskName = keyof Tasks;
export type InputOf<Name extends TaskName> = Parameters<Tasks[Name]>[0];
export type ResultOf<Name extends TaskName> = ReturnType<Tasks[Name]>;

export type Request =
  | { type: "task"; name: TaskName; input: unknown; inSession: boolean }
  | { type: "interrupt" }
  | { type: "give_way" }
  /** Drops the temporary tables of a session. */
  | { type: "reset" };

export type Reply =
  | { type: "batch"; batch: Batch }
  /** A worker that is `spent` must not be used again. */
  | { type: "done"; result: unknown; spent: boolean }
  | { type: "failed"; message: string; code?: string; spent: boolean }
  | { type: "heavy" }
  | { type: "out_of_memory" };

/** The `code` of a failure whose result was more than the server takes. */
export const TOO_LARGE = "RESULT_TOO_LARGE";
