import { CATEGORY_COLORS } from "../../src/map/look.ts";

/** As on the map, but with grey for its indigo, which is lost on the dark theme. */
export const SERIES_COLORS = [...CATEGORY_COLORS.slice(0, -1), "#8c8c8c"];

/** The page's tokens as they are now, for libraries that cannot read CSS variables. */
export function currentLook() {
  const style = getComputedStyle(document.documentElement);
  const token = (name: string) => style.getPropertyValue(`--${name}`).trim();
  return {
    font: token("font"),
    ink: token("ink"),
    soft: token("ink-soft"),
    line: token("line"),
    axis: token("line-strong"),
    accent: token("accent"),
  };
}
