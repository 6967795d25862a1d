import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useState, useSyncExternalStore } from "react";
import type { Value } from "../../src/wire/values.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { fileStem, saveFile } from "../ui/save-file.ts";
import { Notice, Spinner } from "../ui/status.tsx";
import { nameSource } from "../values/shape.ts";
import { useTitled } from "../values/titled.tsx";
import { toPdf, toPng } from "./files.ts";
import type { Context, Sheet, Words } from "./sheet.ts";
import { SIZES, type Size } from "./sizes.ts";
import "./figure-dialog.css";

const WORD_FIELDS = { title: "Title", subtitle: "Subtitle", note: "Note", source: "Source" };

let fontLoads = 0;
function onFontLoad(notify: () => void): () => void {
  const count = () => {
    fontLoads++;
    notify();
  };
  document.fonts.addEventListener("loadingdone", count);
  return () => document.fonts.removeEventListener("loadingdone", count);
}

/** A figure's size and words. They start from its values: their doubts, and their sources. */
export function useFigure(title: string, values: Value[], notes: string[] = []) {
  const [size, setSize] = useState(SIZES.column);
  const [edits, setEdits] = useState<Partial<Words>>({});
  // Words are measured again once their font has come.
  useSyncExternalStore(onFontLoad, () => fontLoads);
  const titled = useTitled();
  const all = (of: (value: Value) => string[]) => [...new Set(values.flatMap(of))];
  const words: Words = {
    title,
    subtitle: "",
    note: titled([...all(({ origin }) => origin.doubts), ...notes].join(" ")),
    source: all(({ origin }) => origin.sources.map(nameSource)).join("; "),
    ...edits,
  };
  return { size, setSize, words, edit: (more: Partial<Words>) => setEdits({ ...edits, ...more }) };
}

interface FigureDialogProps {
  title: string;
  figure: ReturnType<typeof useFigure>;
  sheet: Sheet;
  /** Draws the sheet at so many dots to a pixel, for the preview. */
  draw(ratio: number): Context;
  /** The whole figure at 300 dpi. */
  print(): Promise<Context>;
  svg?(): Promise<Blob>;
  isCramped: boolean;
  isReady: boolean;
  /** Seen through any hole in the sheet. */
  beneath?: ReactNode;
  onClose(): void;
  /** Further fields and notices. */
  children?: ReactNode;
}

/** A figure beside its words, exactly as it will be saved. */
export function FigureDialog(props: FigureDialogProps) {
  const { figure, sheet, print, svg, isCramped, isReady, onClose, children } = props;
  const { size, words } = figure;
  const save = useMutation({
    async mutationFn(format: "png" | "pdf" | "svg") {
      const picture = async () => (await print()).canvas;
      const writers = {
        png: async () => toPng(await picture()),
        pdf: async () => toPdf(await picture(), sheet, words.title),
        svg,
      };
      const file = await writers[format]?.();
      if (file) saveFile(file, `${fileStem(words.title)}.${format}`);
    },
  });
  const formats = svg ? (["svg", "pdf", "png"] as const) : (["pdf", "png"] as const);
  return (
    <Dialog title={props.title} onClose={onClose}>
      <div className="figure-editor">
        <Paper size={size} draw={props.draw} isBusy={save.isPending}>
          {props.beneath}
        </Paper>
        <fieldset className="stack figure-fields" disabled={save.isPending}>
          <Field label="Size">
            {(control) => (
              <select
                {...control}
                value={size.label}
                onChange={({ target }) =>
                  figure.setSize(Object.values(SIZES)[target.selectedIndex] ?? size)
                }
              >
                {Object.values(SIZES).map(({ label, mm }) => (
                  <option key={label} value={label}>
                    {label}, {mm.map(Math.round).join(" × ")} mm
                  </option>
                ))}
              </select>
            )}
          </Field>
          {(["title", "subtitle", "note", "source"] as const).map((name) => (
            <Field key={name} label={WORD_FIELDS[name]}>
              {(control) => (
                <textarea
                  {...control}
                  rows={1}
                  value={words[name]}
                  onChange={({ target }) => figure.edit({ [name]: target.value })}
                />
              )}
            </Field>
          ))}
          {children}
        </fieldset>
        <div className="stack figure-actions">
          {isCramped && (
            <Notice tone="warning">
              The words leave too little room. Shorten them, or choose a larger size.
            </Notice>
          )}
          {save.error && <Notice tone="danger">{save.error.message}</Notice>}
          <div className="dialog-actions">
            {save.isPending && <Spinner />}
            {formats.map((format) => (
              <Button
                key={format}
                icon={Download}
                variant={format === "png" ? "primary" : undefined}
                disabled={isCramped || !isReady || save.isPending}
                onClick={() => save.mutate(format)}
              >
                {format.toUpperCase()}
              </Button>
            ))}
          </div>
        </div>
      </div>
    </Dialog>
  );
}

interface PaperProps extends Pick<FigureDialogProps, "draw" | "children"> {
  size: Size;
  isBusy: boolean;
}

/** The sheet at its own size, shrunk or enlarged to fit the dialog. */
function Paper({ size: { width, height }, draw, isBusy, children }: PaperProps) {
  const [room, setRoom] = useState({ width, height });
  const [holder, setHolder] = useState<HTMLElement | null>(null);
  const measure = useCallback((table: HTMLDivElement) => {
    const observer = new ResizeObserver(([entry]) => entry && setRoom(entry.contentRect));
    observer.observe(table);
    return () => observer.disconnect();
  }, []);
  const scale = Math.min(room.width / width, room.height / height);
  useEffect(() => {
    // Typing redraws once a frame at most.
    const frame = requestAnimationFrame(() =>
      holder?.replaceChildren(draw(Math.max(scale * devicePixelRatio, 1.5)).canvas),
    );
    return () => cancelAnimationFrame(frame);
  });
  return (
    <div className="figure-table" ref={measure}>
      <div className="figure-paper" style={{ width, height, scale }} inert={isBusy}>
        {children}
        <div ref={setHolder} className="figure-sheet" role="img" aria-label="Preview" />
      </div>
    </div>
  );
}
