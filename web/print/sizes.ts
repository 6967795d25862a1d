const DOTS_PER_INCH = 300;
const MM_PER_INCH = 25.4;

/** Dots in print for each CSS pixel, so that a label of 12 pixels prints at 9 points. */
export const PRINT_RATIO = DOTS_PER_INCH / 96;

/** Measures are CSS pixels, but for `mm`. */
export interface Size {
  label: string;
  mm: [width: number, height: number];
  width: number;
  height: number;
  margin: number;
  /** Type sizes. */
  title: number;
  text: number;
  small: number;
  /** The size of the map's labels and symbols, against that on screen. */
  symbols: number;
}

function sized(size: Omit<Size, "width" | "height">): Size {
  const pixels = (mm: number) => Math.round((mm / MM_PER_INCH) * DOTS_PER_INCH) / PRINT_RATIO;
  return { ...size, width: pixels(size.mm[0]), height: pixels(size.mm[1]) };
}

const LARGE = { title: 30, text: 14, small: 10.5, symbols: 1 };
const SMALL = { title: 18, text: 10.5, small: 8.5, symbols: 0.75 };

export const SIZES = {
  // A column's margins are those of the page that it is set in.
  column: sized({ ...SMALL, label: "Column", mm: [85, 110], margin: 6 }),
  short: sized({ ...SMALL, label: "Short column", mm: [85, 75], margin: 6 }),
  slide: sized({ ...LARGE, label: "Slide", mm: [254, 142.9], margin: 28 }),
  landscape: sized({ ...LARGE, label: "A4 landscape", mm: [297, 210], margin: 48 }),
  portrait: sized({ ...LARGE, label: "A4 portrait", mm: [210, 297], margin: 48 }),
};
