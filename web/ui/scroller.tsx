import type { ComponentProps } from "react";

/** A named area whose content may overflow. It takes focus, so that the keyboard can scroll it. */
export function Scroller({ label, ...rest }: { label: string } & ComponentProps<"figure">) {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: Safari focuses no scrolling area by itself
  return <figure tabIndex={0} aria-label={label} {...rest} />;
}
