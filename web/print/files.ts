import { type Box, PRINT_LOOK, type Sheet, widthOf } from "./sheet.ts";

/** PNG's pHYs chunk for 11,811 dots a metre, with its checksum. A canvas writes none. */
const AT_300_DPI = Uint8Array.from(
  "00000009 70485973 00002e23 00002e23 01 78a53f76".match(/\w\w/g) ?? [],
  (byte) => Number.parseInt(byte, 16),
);
const PNG_HEADER_BYTES = 33;
const POINTS_PER_MM = 72 / 25.4;

export async function toPng(canvas: HTMLCanvasElement): Promise<Blob> {
  const png = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
  if (!png) throw new Error("This browser cannot save a picture of that size.");
  const parts = [png.slice(0, PNG_HEADER_BYTES), AT_300_DPI, png.slice(PNG_HEADER_BYTES)];
  return new Blob(parts, { type: png.type });
}

/** One page of the figure's own size: its picture without loss, under words that can be selected. */
export async function toPdf(canvas: HTMLCanvasElement, { size, lines }: Sheet, title: string) {
  const { PDFDocument, StandardFonts } = await import("pdf-lib");
  const pdf = await PDFDocument.create();
  pdf.setTitle(title);
  pdf.setCreator("Plumbline");
  const [width, height] = [size.mm[0] * POINTS_PER_MM, size.mm[1] * POINTS_PER_MM];
  const picture = await pdf.embedPng(await (await toPng(canvas)).arrayBuffer());
  const page = pdf.addPage([width, height]);
  page.drawImage(picture, { width, height });

  const font = await pdf.embedFont(StandardFonts.Helvetica);
  const letters = new Set(font.getCharacterSet());
  const points = width / size.width;
  for (const line of lines) {
    if (![...line.text].every((letter) => letters.has(letter.charCodeAt(0)))) continue;
    const fitted = (widthOf(line.text, line) * points) / font.widthOfTextAtSize(line.text, 1);
    const at = { x: line.x * points, y: height - line.y * points };
    page.drawText(line.text, { ...at, font, size: fitted, opacity: 0 });
  }
  return new Blob([new Uint8Array(await pdf.save())], { type: "application/pdf" });
}

/** A drawing on its sheet. All words stay text, for a designer to edit. */
export function toSvg({ size, lines }: Sheet, drawing: string, box: Box): Blob {
  const inner = new DOMParser().parseFromString(drawing, "image/svg+xml").documentElement;
  const element = (name: string, attributes: object, ...children: (Node | string)[]) => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
    made.append(...children);
    return made;
  };
  for (const [key, value] of Object.entries(box)) inner.setAttribute(key, String(value));
  const texts = lines.map(({ text, x, y, size, weight = 400, family, color }) => {
    const type = { "font-family": family ?? PRINT_LOOK.font, "font-size": size };
    const ink = { "font-weight": weight, fill: color ?? PRINT_LOOK.ink };
    return element("text", { x, y: y.toFixed(2), ...type, ...ink }, text);
  });
  const { width, height, mm } = size;
  const svg = element(
    "svg",
    { width: `${mm[0]}mm`, height: `${mm[1]}mm`, viewBox: `0 0 ${width} ${height}` },
    element("rect", { width, height, fill: "#ffffff" }),
    inner,
    ...texts,
  );
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}
