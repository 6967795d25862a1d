import { Download } from "lucide-react";
import { count } from "../../src/base/text.ts";
import { type ExportFormat, formatsOf } from "../../src/wire/formats.ts";
import type { Value } from "../../src/wire/values.ts";
import { request } from "../client/api.ts";
import { notify, notifyFailure } from "../store/toasts.ts";
import type { RowQuery } from "../table/use-rows.ts";
import { useThread } from "../threads/current.ts";
import { IconButton } from "../ui/button.tsx";
import { titleOf } from "../ui/format.ts";
import { Menu, MenuItem, MenuLabel } from "../ui/menu.tsx";
import { fileStem, saveFile } from "../ui/save-file.ts";
import { asHeading } from "../ui/words.ts";

const FORMATS: Record<ExportFormat, [name: string, use: string]> = {
  xlsx: ["Excel", "spreadsheets"],
  csv: ["CSV", "any program"],
  tsv: ["TSV", "tab-separated"],
  gpkg: ["GeoPackage", "QGIS, ArcGIS"],
  geojson: ["GeoJSON", "web maps"],
  parquet: ["Parquet", "Python, R"],
  png: ["PNG", "picture"],
  tiff: ["GeoTIFF", "QGIS, ArcGIS"],
};

/** Fetched first, not linked to, so that a refusal shows as a sentence and not as a broken file. */
export async function download(reply: Promise<Response>, fileName: string): Promise<void> {
  const slow = setTimeout(() => notify(`Preparing ${fileName}…`), 700);
  try {
    saveFile(await (await reply).blob(), fileName);
  } catch (error) {
    notifyFailure(error);
  } finally {
    clearTimeout(slow);
  }
}

interface DownloadProps {
  value: Value;
  /** Of a table. By default all, in stored order. */
  rows?: RowQuery;
  heading?: string;
}

/** A menu's items for each format that fits the value. */
export function DownloadItems({ value, rows, heading }: DownloadProps) {
  const id = useThread((state) => state.id);
  const { name, table } = value;
  const stem = fileStem(asHeading(titleOf(value)));
  const fileOf = (format: ExportFormat) =>
    table
      ? request("POST /threads/:id/values/:name/download", {
          id,
          name,
          json: { ...rows, format, bom: true },
        })
      : request("GET /threads/:id/state/:key{.+}", { id, key: name, query: { format } });
  return (
    <>
      {table && <MenuLabel>{heading ?? `All ${count(table.rows, "row")}`}</MenuLabel>}
      {formatsOf(value).map((format) => (
        <MenuItem
          key={format}
          icon={Download}
          hint={FORMATS[format][1]}
          onSelect={() => download(fileOf(format), `${stem}.${format}`)}
        >
          {FORMATS[format][0]}
        </MenuItem>
      ))}
    </>
  );
}

export function DownloadMenu(props: DownloadProps) {
  if (formatsOf(props.value).length === 0) return null;
  return (
    <Menu trigger={<IconButton icon={Download} label={`Download ${titleOf(props.value)}`} />}>
      <DownloadItems {...props} />
    </Menu>
  );
}
