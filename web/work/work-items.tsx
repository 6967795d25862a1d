import { FileJson, FileText, FolderDown, RefreshCw, Share2 } from "lucide-react";
import { request } from "../client/api.ts";
import { showDialog } from "../store/dialog.ts";
import { useThread } from "../threads/current.ts";
import { MenuItem, MenuSeparator } from "../ui/menu.tsx";
import { fileStem } from "../ui/save-file.ts";
import { download } from "../values/download.tsx";

/** A menu's items for checking the whole thread's work, and for taking it away. */
export function WorkItems() {
  const id = useThread((state) => state.id);
  const hasWork = useThread(({ values }) => values.length > 0);
  const title = useThread((state) => state.title);
  if (!hasWork) return null;
  const save = (route: "bundle" | "recipe", ending: string) =>
    download(request(`GET /threads/:id/${route}`, { id }), fileStem(title) + ending);
  return (
    <>
      <MenuItem icon={Share2} hint="a link or a file" onSelect={() => showDialog("share")}>
        Share
      </MenuItem>
      <MenuItem icon={RefreshCw} hint="on today's data" onSelect={() => showDialog("replay")}>
        Run again
      </MenuItem>
      <MenuItem icon={FileText} hint="sources and steps" onSelect={() => showDialog("method")}>
        Method note
      </MenuItem>
      <MenuItem icon={FolderDown} hint="report, QGIS, CSV" onSelect={() => save("bundle", ".zip")}>
        Download the work
      </MenuItem>
      <MenuItem
        icon={FileJson}
        hint="to replay elsewhere"
        onSelect={() => save("recipe", ".recipe.json")}
      >
        Download the recipe
      </MenuItem>
      <MenuSeparator />
    </>
  );
}
