/** Objects as the rows of a Markdown table. */
export function markdownTable(rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const cell = (value) => value?.toLocaleString("en-US") ?? "";
  const cells = rows.map((row) => columns.map((column) => cell(row[column])));
  return [columns, columns.map(() => "---"), ...cells]
    .map((line) => `| ${line.join(" | ")} |`)
    .join("\n");
}
