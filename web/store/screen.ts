import { create } from "zustand";

export type Pane = "chat" | "map" | "panel";

interface Screen {
  /** The one that a narrow screen shows. A wide one shows all. */
  pane: Pane;
  dialog: "threads" | "model" | "method" | "replay" | null;
}

export const useScreen = create<Screen>(() => ({ pane: "chat", dialog: null }));

export function showPane(pane: Pane): void {
  useScreen.setState({ pane });
}

export function showDialog(dialog: Screen["dialog"]): void {
  useScreen.setState({ dialog });
}
