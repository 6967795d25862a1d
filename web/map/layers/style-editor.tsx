import { useMutation } from "@tanstack/react-query";
import { messageOf } from "../../../src/base/problem.ts";
import type { Look } from "../../../src/map/look.ts";
import { type LayerStyle, PALETTES, type StyleRequest } from "../../../src/wire/style.ts";
import type { Column, Value } from "../../../src/wire/values.ts";
import { api } from "../../client/api.ts";
import { useThread } from "../../threads/current.ts";
import { Field } from "../../ui/field.tsx";
import { humanize } from "../../ui/format.ts";
import { Notice } from "../../ui/status.tsx";
import { Choice } from "./choice.tsx";

interface StyleEditorProps {
  value: Value;
  look: Look;
  onChange: (style: LayerStyle) => void;
}

const METHODS = [
  ["quantile", "Equal counts"],
  ["equal", "Equal steps"],
  ["natural", "Natural breaks"],
  ["category", "Each value"],
] as const;

const CLASS_COUNTS = [..."23456789"].map((count) => [count, count] as const);

const isNumeric = ({ type }: Column) =>
  /^(U?[A-Z]*INT(EGER)?|DOUBLE|FLOAT|DECIMAL.*\))$/.test(type);

/** Each control changes one part of the style. The server works out classes from all the rows. */
export default function StyleEditor({ value, look, onChange }: StyleEditorProps) {
  const id = useThread((state) => state.id);
  const { style, shapes } = look;
  const { color } = style;
  const work = useMutation({
    mutationFn: (json: StyleRequest) =>
      api("POST /threads/:id/values/:name/style", { id, name: value.name, json }),
  });
  const restyle = (part: "color" | "size", request: StyleRequest) =>
    work.mutate(request, {
      onSuccess: (worked) => onChange({ ...style, [part]: worked.style[part] }),
    });
  const set = (parts: LayerStyle) => {
    work.reset();
    onChange({ ...style, ...parts });
  };

  const columns = value.table?.columns.filter(({ type }) => type !== "GEOMETRY") ?? [];
  const optionsOf = (some: Column[]) => some.map(({ name }) => [name, name] as const);
  const numeric = columns.filter(isNumeric);
  const heat = color?.type === "heat";
  const colorBy = heat ? color.weight?.field : color && "field" in color ? color.field : undefined;
  const graduated = color?.type === "graduated" ? color : undefined;
  const palette = PALETTES.find((name) => name === graduated?.palette);
  const classing: StyleRequest =
    graduated?.method === "given"
      ? { breaks: graduated.breaks.slice(1, -1) }
      : { method: graduated?.method, classes: graduated && Math.max(graduated.colors.length, 2) };
  const reclass = (change: StyleRequest) =>
    restyle("color", { color_by: colorBy, palette, ...classing, ...change });
  const colorFrom = (column: string | undefined) => {
    if (heat) restyle("color", { color_by: column, method: "heat" });
    else if (column) restyle("color", { color_by: column });
    else set({ color: undefined });
  };

  return (
    <div className="map-form" aria-busy={work.isPending}>
      {shapes.includes("point") && (
        <Choice
          label="Draw as"
          value={heat ? "heat" : undefined}
          none="Points"
          options={[["heat", "Heat map"]]}
          onChange={(type) => set({ color: type && { type } })}
        />
      )}
      <Choice
        label={heat ? "Weight by" : "Colour by"}
        value={colorBy}
        none={heat ? "Nothing" : "One colour"}
        options={optionsOf(heat ? numeric : columns)}
        onChange={colorFrom}
      />
      {!heat && !colorBy && (
        <Field label="Colour">
          {(control) => (
            <input
              {...control}
              type="color"
              value={look.color}
              onChange={({ target }) => set({ color: { type: "single", color: target.value } })}
            />
          )}
        </Field>
      )}
      {!heat && numeric.some(({ name }) => name === colorBy) && (
        <Choice
          label="Classes of"
          value={graduated?.method ?? "category"}
          none={graduated?.method === "given" ? "Given breaks" : undefined}
          options={METHODS}
          onChange={(method) => method && reclass({ method, breaks: undefined })}
        />
      )}
      {graduated && (
        <>
          <Choice
            label="How many"
            value={String(graduated.colors.length)}
            options={CLASS_COUNTS}
            onChange={(classes) => reclass({ classes: Number(classes), breaks: undefined })}
          />
          <Choice
            label="Palette"
            value={palette}
            none={palette ? undefined : "Automatic"}
            options={PALETTES.map((name) => [name, humanize(name.replace("_", " to "))] as const)}
            onChange={(chosen) => reclass({ palette: chosen })}
          />
        </>
      )}
      {!heat && shapes.includes("point") && (
        <Choice
          label="Size by"
          value={style.size?.field}
          none="One size"
          options={optionsOf(numeric)}
          onChange={(by) => (by ? restyle("size", { size_by: by }) : set({ size: undefined }))}
        />
      )}
      <Choice
        label="Label with"
        value={style.label?.field}
        none="No labels"
        options={optionsOf(columns)}
        onChange={(field) => set({ label: field ? { field } : undefined })}
      />
      {work.error && <Notice tone="danger">{messageOf(work.error)}</Notice>}
    </div>
  );
}
