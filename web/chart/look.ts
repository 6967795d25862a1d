/** Okabe and Ito's colours, which stay apart under every common colour blindness. */
export const SERIES_COLORS = [
  "#0072b2",
  "#e69f00",
  "#009e73",
  "#cc79a7",
  "#56b4e9",
  "#d55e00",
  "#f0e442",
  "#8c8c8c",
];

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
