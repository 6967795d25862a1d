import { create } from "zustand";

type Dialog = "threads" | "model" | "method" | "replay" | "share" | "library" | null;

export const useDialog = create<{ dialog: Dialog }>(() => ({ dialog: null }));

export function showDialog(dialog: Dialog): void {
  useDialog.setState({ dialog });
}
