import { LocateFixed } from "lucide-react";
import type { Value } from "../../src/wire/values.ts";
import { currentThread } from "../threads/current.ts";
import { IconButton } from "../ui/button.tsx";
import { titleOf } from "../ui/format.ts";
import { isMappable } from "./shape.ts";

export function ShowOnMap({ value }: { value: Value }) {
  if (!isMappable(value)) return null;
  function show(): void {
    currentThread().viewTurn(null);
    currentThread().map.show(value);
    currentThread().showPane("map");
  }
  return (
    <IconButton icon={LocateFixed} label={`Show ${titleOf(value)} on the map`} onClick={show} />
  );
}
