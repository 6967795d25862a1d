import { LocateFixed } from "lucide-react";
import type { Value } from "../../src/wire/values.ts";
import { mapDocument } from "../map/document.ts";
import { showPane } from "../store/screen.ts";
import { viewTurn } from "../store/workspace.ts";
import { IconButton } from "../ui/button.tsx";
import { titleOf } from "../ui/format.ts";
import { isMappable } from "./shape.ts";

export function ShowOnMap({ value }: { value: Value }) {
  if (!isMappable(value)) return null;
  function show(): void {
    viewTurn(null);
    mapDocument.show(value);
    showPane("map");
  }
  return (
    <IconButton icon={LocateFixed} label={`Show ${titleOf(value)} on the map`} onClick={show} />
  );
}
