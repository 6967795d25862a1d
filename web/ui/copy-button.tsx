import { Copy } from "lucide-react";
import { notify, notifyFailure } from "../store/toasts.ts";
import { IconButton } from "./button.tsx";

async function copy(text: string): Promise<void> {
  if (!navigator.clipboard) throw new Error("Browsers copy only from https or localhost pages.");
  await navigator.clipboard.writeText(text);
  notify("Copied");
}

export function CopyButton({ label, text }: { label: string; text: string }) {
  return (
    <IconButton small icon={Copy} label={label} onClick={() => copy(text).catch(notifyFailure)} />
  );
}
