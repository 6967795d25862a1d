export type ChartLook = Record<"font" | "ink" | "soft" | "line" | "axis", string>;

/** The page's tokens as they are now, for libraries that cannot read CSS variables. */
export function currentLook(): ChartLook {
  const style = getComputedStyle(document.documentElement);
  const token = (name: string) => style.getPropertyValue(`--${name}`).trim();
  return {
    font: token("font"),
    ink: token("ink"),
    soft: token("ink-soft"),
    line: token("line"),
    axis: token("line-strong"),
  };
}
