/** One way of writing a cell. Patterns are written so that DuckDB and JavaScript read them alike. */
export interface Form {
  kind: "number" | "date" | "boolean" | "code";
  pattern: string;
  /** SQL that must also hold of the cell. */
  check?(cell: string): string;
  /** SQL for what sets a cell apart from others of its form, such as its unit. */
  tag?(cell: string): string;
}
