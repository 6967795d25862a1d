import { Maximize2, Minimize2, X } from "lucide-react";
import { offerMessage } from "../chat/message-input.tsx";
import { currentThread, useThread } from "../threads/current.ts";
import { IconButton } from "../ui/button.tsx";

function close(): void {
  currentThread().set({ inspected: null, enlarged: false });
  offerMessage();
}

/** Whoever opened the panel from the keyboard is taken to it, past the whole map's controls. */
export function followKeyboard(title: HTMLElement | null): void {
  if (document.activeElement?.matches("button:focus-visible")) title?.focus();
}

export function FrameButtons() {
  const enlarged = useThread((screen) => screen.enlarged);
  return (
    <>
      <IconButton
        className="wide-only"
        icon={enlarged ? Minimize2 : Maximize2}
        label={enlarged ? "Show the map again" : "Enlarge"}
        onClick={() => currentThread().set({ enlarged: !enlarged })}
      />
      <IconButton icon={X} label="Close the result" onClick={close} />
    </>
  );
}
