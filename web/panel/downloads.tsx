import { Download } from "lucide-react";
import { count } from "../../src/base/text.ts";
import type { Value } from "../../src/wire/values.ts";
import { type RowQuery, useFirstPage } from "../table/use-rows.ts";
import { Button } from "../ui/button.tsx";
import { Menu } from "../ui/menu.tsx";
import { DownloadItems, DownloadMenu } from "../values/download.tsx";
import { useShownRows } from "./linked-table.tsx";

interface RowsMenuProps {
  value: Value;
  label: string;
  rows: RowQuery;
}

function RowsMenu({ value, label, rows }: RowsMenuProps) {
  const trigger = (
    <Button variant="quiet" icon={Download} aria-label={`Download ${label}`}>
      {label}
    </Button>
  );
  return (
    <Menu trigger={trigger}>
      <DownloadItems {...{ value, rows }} heading={label} />
    </Menu>
  );
}

/** The rows that are shown, those that are selected, and all of them, each under its count. */
export function TableDownloads({ value }: { value: Value }) {
  const { source, query, selected } = useShownRows(value);
  const { sort, search, filters, rowNumbers } = query;
  const { data: page, isPlaceholderData } = useFirstPage(source, query);
  const isNarrowed = Boolean(search || filters?.length || rowNumbers);
  if (!isNarrowed && selected.length === 0) return <DownloadMenu value={value} rows={{ sort }} />;
  const total = page && !isPlaceholderData ? count(page.total, "row") : "these rows";
  return (
    <span className="panel-downloads">
      {isNarrowed && <RowsMenu value={value} label={total} rows={query} />}
      {selected.length > 0 && !rowNumbers && (
        <RowsMenu
          value={value}
          label={`${selected.length.toLocaleString("en-US")} selected`}
          rows={{ sort, rowNumbers: selected }}
        />
      )}
      <RowsMenu value={value} label="all rows" rows={{ sort }} />
    </span>
  );
}
