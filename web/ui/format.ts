export { humanize, titleOf } from "../../src/transcript/titles.ts";

export function formatBytes(bytes: number): string {
  const units = ["bytes", "kB", "MB", "GB"];
  const step = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  return `${Number((bytes / 1000 ** step).toPrecision(3))} ${units[step]}`;
}

export function formatDuration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  if (seconds >= 60) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return seconds >= 10 ? `${seconds} s` : `${Math.max(milliseconds / 1000, 0.1).toFixed(1)} s`;
}

/** The text if it is an http(s) address, and so safe to link to. */
export function webAddress(text: unknown): string | undefined {
  return typeof text === "string" && /^https?:\/\/\S+$/i.test(text) ? text : undefined;
}
