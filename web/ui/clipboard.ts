import { notify, notifyFailure } from "../store/toasts.ts";

export function copyText(text: string): void {
  if (!navigator.clipboard) notifyFailure("Browsers copy only from https or localhost pages.");
  else navigator.clipboard.writeText(text).then(() => notify("Copied"), notifyFailure);
}
