import { create } from "zustand";

export type Pane = "chat" | "map" | "panel";

interface Screen {
  /** The one that a narrow screen shows. A wide one shows all. */
  pane: Pane;
  /** On a wide screen, whether the panel covers the map. */
  enlarged: boolean;
  dialog: "threads" | "model" | "method" | "replay" | null;
}

export const useScreen = create<Screen>(() => ({ pane: "chat", enlarged: false, dialog: null }));

export function showPane(pane: Pane): void {
  useScreen.setState(pane === "map" ? { pane, enlarged: false } : { pane });
}

export function showDialog(dialog: Screen["dialog"]): void {
  useScreen.setState({ dialog });
}
