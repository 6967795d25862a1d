import { useQuery } from "@tanstack/react-query";
import type { Value } from "../../src/wire/values.ts";
import { isFigure } from "../chart/plotly-figure.ts";
import { api } from "../client/api.ts";
import { useThread } from "../threads/current.ts";
import { titleOf } from "../ui/format.ts";
import { Notice } from "../ui/status.tsx";
import { drawPlotly, drawVega } from "./chart-drawing.ts";
import { FigureDialog, useFigure } from "./figure-dialog.tsx";
import { toSvg } from "./files.ts";
import { isCramped, layOut, printSheet } from "./sheet.ts";
import { PRINT_RATIO } from "./sizes.ts";

export default function ChartFigure({ value, onClose }: { value: Value; onClose(): void }) {
  const id = useThread((state) => state.id);
  const figure = useFigure(titleOf(value), [value]);
  const { size } = figure;
  const credits = new Set(value.origin.sources.flatMap(({ credit }) => credit ?? []));
  const sheet = layOut(size, figure.words, [...credits]);
  const { body } = sheet;
  const room = { width: body.width, height: Math.max(body.height, 80) };
  const { data: drawing, error } = useQuery({
    queryKey: ["printed-chart", id, value.name, room, size.text],
    gcTime: 0,
    async queryFn() {
      if (value.role === "chart") {
        const { spec } = await api("GET /threads/:id/values/:name/chart", { id, name: value.name });
        return drawVega(spec, room, size.text * 0.9);
      }
      const stored = await api("GET /threads/:id/state/:key{.+}", { id, key: value.name });
      if (!isFigure(stored.value)) throw new Error("It is not a chart.");
      return drawPlotly(stored.value, room);
    },
  });

  // Several small charts have a size of their own, and shrink together to fit.
  const { width = 1, height = 1 } = drawing?.picture ?? {};
  const scale = Math.min(body.width / width, body.height / height, 1 / PRINT_RATIO);
  const box = { ...body, width: width * scale, height: height * scale };
  function draw(ratio: number) {
    const context = printSheet(sheet, ratio);
    const snap = (pixels: number) => Math.round(pixels * ratio) / ratio;
    context.imageSmoothingQuality = "high";
    if (drawing)
      context.drawImage(drawing.picture, snap(box.x), snap(box.y), box.width, box.height);
    return context;
  }

  return (
    <FigureDialog
      title="A chart for print"
      {...{ figure, sheet, draw, onClose }}
      print={async () => draw(PRINT_RATIO)}
      svg={async () => toSvg(sheet, drawing?.svg ?? "", box)}
      isCramped={isCramped(size, body)}
      isReady={drawing !== undefined}
    >
      {drawing?.dropsNames && (
        <Notice tone="warning">
          Some names may be left off its axis. Choose a larger size, or chart fewer rows.
        </Notice>
      )}
      {error && <Notice tone="danger">This chart could not be drawn. {error.message}</Notice>}
    </FigureDialog>
  );
}
