import { FileJson, FileText, FolderDown, RefreshCw } from "lucide-react";
import { threadPath } from "../client/api.ts";
import { useConversation } from "../store/conversation.ts";
import { showDialog } from "../store/screen.ts";
import { useWorkspace } from "../store/workspace.ts";
import { MenuItem, MenuSeparator } from "../ui/menu.tsx";
import { download } from "../values/download.tsx";

/** A menu's items for checking the whole thread's work, and for taking it away. */
export function WorkItems() {
  const threadId = useWorkspace((state) => state.threadId);
  const hasWork = useWorkspace(({ values }) => values.length > 0);
  const title = useConversation((state) => state.title);
  if (!hasWork) return null;
  const stem =
    title
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.slice(0, 8)
      .join("-") ?? "plumbline";
  const save = (route: string, ending: string) =>
    download(threadPath(threadId, route), stem + ending);
  return (
    <>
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
