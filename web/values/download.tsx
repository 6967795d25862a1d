import { Download } from "lucide-react";
import { type ExportFormat, formatsOf } from "../../src/wire/formats.ts";
import type { Value } from "../../src/wire/values.ts";
import { request } from "../client/api.ts";
import { notify, notifyFailure } from "../store/toasts.ts";
import { useThread } from "../threads/current.ts";
import { IconButton } from "../ui/button.tsx";
import { titleOf } from "../ui/format.ts";
import { Menu, MenuItem } from "../ui/menu.tsx";
import { saveFile } from "../ui/save-file.ts";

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

/** A menu's items for each format that fits the value. */
export function DownloadItems({ value }: { value: Value }) {
  const id = useThread((state) => state.id);
  const key = value.name;

  return formatsOf(value).map((format) => {
    const [name, use] = FORMATS[format];

    return (
      <MenuItem
        key={format}
        icon={Download}
        hint={use}
        onSelect={() =>
          download(
            request("GET /threads/:id/state/:key{.+}", { id, key, query: { format } }),
            `${key}.${format}`,
          )
        }
      >
        {name}
      </MenuItem>
    );
  });
}

export function DownloadMenu({ value }: { value: Value }) {
  if (formatsOf(value).length === 0) return null;
  return (
    <Menu trigger={<IconButton icon={Download} label={`Download ${titleOf(value)}`} />}>
      <DownloadItems value={value} />
    </Menu>
  );
}
