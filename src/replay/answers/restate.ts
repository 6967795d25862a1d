import { type DecimalMark, findFigures, readDigits } from "../../citations/figures.ts";
import { judge, type Result } from "../../citations/judge.ts";

const MAX_DECIMALS = 12;

/**
 * A figure's text with a new value's digits in it: the same unit, scale word and precision.
 * Undefined if that cannot be said truly, as when its sign has changed.
 */
export function restate(
  text: string,
  was: number,
  result: Result,
  mark: DecimalMark,
): string | undefined {
  const written = { text, figures: findFigures(text) };
  const [figure] = written.figures;
  const read = figure && readDigits(figure.digits, mark);
  const { amount: earlier } = judge(written, { ...result, value: was }, mark);
  if (!figure || !read || earlier === undefined) return undefined;
  // "mi" has two meanings, and the one that held is still meant.
  const amount = was ? (earlier * Number(result.value)) / was : judge(written, result, mark).amount;
  if (amount === undefined || !(amount >= 0) || !Number.isFinite(amount)) return undefined;

  const [whole = "", fraction = ""] = figure.digits.split(mark);
  const isNear = (a: number, b: number) => Math.abs(a - b) <= Math.abs(b) * 1e-12;
  // 4,820 that was exactly 4,820 was not rounded to tens.
  let step = isNear(earlier, read.amount) ? 10 ** -fraction.length : read.step;
  const rounded = () => Math.round(amount / step) * step;
  while (amount / step < 10 && !isNear(rounded(), amount) && step > 10 ** -MAX_DECIMALS) step /= 10;

  const decimals = Math.max(0, -Math.round(Math.log10(step)));
  const [units = "", parts] = rounded().toFixed(decimals).split(".");
  const separator = /\D/.exec(whole)?.[0] ?? (whole.length > 3 ? "" : mark === "." ? "," : ".");
  const digits = units.replace(/\B(?=(\d{3})+$)/g, separator) + (parts ? mark + parts : "");
  const at = text.indexOf(figure.digits, figure.start);
  const restated = text.slice(0, at) + digits + text.slice(at + figure.digits.length);
  return judge({ text: restated, figures: findFigures(restated) }, result, mark).holds
    ? restated
    : undefined;
}
