import { Database, Ellipsis, LibraryBig, LogOut, PanelLeft, SquarePen } from "lucide-react";
import { useEffect } from "react";
import { offerMessage } from "../chat/message-input.tsx";
import { useWorkbench } from "../client/queries.ts";
import { showDialog } from "../store/dialog.ts";
import { chooseTheme, useTheme } from "../store/theme.ts";
import { notifyFailure } from "../store/toasts.ts";
import { goToThread, useThread } from "../threads/current.ts";
import { IconButton } from "../ui/button.tsx";
import { Menu, MenuChoices, MenuItem, MenuSeparator } from "../ui/menu.tsx";
import { ValueItems } from "../values/value-items.tsx";
import { WorkItems } from "../work/work-items.tsx";
import logo from "./logo.svg";
import { signOut } from "./tab-user.ts";

const THEMES = [
  { value: "system", label: "As the system" },
  { value: "light", label: "Light" },
  { value: "dark", label: "Dark" },
] as const;

function MoreMenu() {
  const theme = useTheme((state) => state.choice);
  const user = useWorkbench().data?.user;
  return (
    <Menu trigger={<IconButton icon={Ellipsis} label="More" />}>
      <WorkItems />
      <MenuItem icon={LibraryBig} hint="kept by name" onSelect={() => showDialog("library")}>
        Library
      </MenuItem>
      <MenuSeparator />
      <MenuChoices label="Theme" value={theme} choices={THEMES} onChange={chooseTheme} />
      {user && (
        <>
          <MenuSeparator />
          <MenuItem icon={LogOut} hint={user} onSelect={() => signOut().catch(notifyFailure)}>
            Sign out
          </MenuItem>
        </>
      )}
    </Menu>
  );
}

export function Header() {
  const title = useThread((state) => state.title);
  const hasData = useThread(({ values }) => values.length > 0);
  useEffect(() => {
    document.title = title ? `${title} · Plumbline` : "Plumbline";
  }, [title]);
  return (
    <header className="header">
      <IconButton icon={PanelLeft} label="Conversations" onClick={() => showDialog("threads")} />
      <img src={logo} alt="" width={22} height={22} />
      <h1 className="grow truncate" title={title} data-brand={!title}>
        {title || "Plumbline"}
      </h1>
      {hasData && (
        <Menu trigger={<IconButton icon={Database} label="Data in this conversation" />}>
          <ValueItems />
        </Menu>
      )}
      <IconButton
        icon={SquarePen}
        label="New conversation"
        onClick={() => goToThread().then(offerMessage)}
      />
      <MoreMenu />
    </header>
  );
}
