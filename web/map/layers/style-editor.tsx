import { useMutation } from "@tanstack/react-query";
import { messageOf } from "../../../src/base/problem.ts";
import { changeLayer, type Edit, LAYERS } from "../../../src/map/edits.ts";
import { type Look, lookOf } from "../../../src/map/look.ts";
import { carryOver } from "../../../src/map/style-request.ts";
import type { MapIntent } from "../../../src/wire/map.ts";
import { type LayerStyle, PALETTES, type StyleRequest } from "../../../src/wire/style.ts";
import type { Column, Value } from "../../../src/wire/values.ts";
import { api } from "../../client/api.ts";
import { currentThread } from "../../threads/current.ts";
import { Field } from "../../ui/field.tsx";
import { humanize } from "../../ui/format.ts";
import { Notice } from "../../ui/status.tsx";
import { Breaks } from "./breaks.tsx";
import { Choice } from "./choice.tsx";

interface StyleEditorProps {
  value: Value;
  look: Look;
}

interface Restyling {
  part: "color" | "size";
  ask: (style: LayerStyle) => StyleRequest;
}

const METHODS = [
  ["quantile", "Equal counts"],
  ["equal", "Equal steps"],
  ["natural", "Natural breaks"],
  ["category", "Each value"],
] as const;

const CLASS_COUNTS = [..."23456789"].map((count) => [count, count] as const);

const breaksOf = ({ color }: LayerStyle) =>
  color?.type === "graduated" ? color.breaks.slice(1, -1) : [];

const isNumeric = ({ type }: Column) =>
  /^(U?[A-Z]*INT(EGER)?|DOUBLE|FLOAT|DECIMAL.*\))$/.test(type);

/** Each control changes one part of the style. The server works out classes from all the rows. */
export default function StyleEditor({ value, look }: StyleEditorProps) {
  const { id, map } = currentThread();
  const { name } = value;
  const { style, shapes } = look;
  const { color } = style;
  // Each change starts from the style as the changes before it leave it, not as it was on screen.
  const styleIn = (intent: MapIntent) =>
    lookOf(value, intent[LAYERS].find((layer) => layer.id === name)?.style, "light").style;
  const merge =
    (parts: LayerStyle): Edit =>
    (intent) =>
      changeLayer(name, { style: { ...styleIn(intent), ...parts } })(intent);
  const work = useMutation({
    mutationFn: ({ part, ask }: Restyling) =>
      map.editSlowly(async (intent) => {
        const json = ask(styleIn(intent));
        const worked = await api("POST /threads/:id/values/:name/style", { id, name, json });
        return merge({ [part]: worked.style[part] });
      }),
  });
  const restyle = (part: Restyling["part"], request: StyleRequest) =>
    work.mutate({ part, ask: (now) => carryOver(request, now) });
  const rebreak = (edit: (breaks: number[]) => number[]) =>
    work.mutate({ part: "color", ask: (now) => carryOver({ breaks: edit(breaksOf(now)) }, now) });
  const set = (parts: LayerStyle, stepName?: string) => {
    work.reset();
    map.edit(merge(parts), stepName);
  };

  const columns = value.table?.columns.filter(({ type }) => type !== "GEOMETRY") ?? [];
  const optionsOf = (some: Column[]) => some.map(({ name }) => [name, name] as const);
  const numeric = columns.filter(isNumeric);
  const heat = color?.type === "heat";
  const colorBy = heat ? color.weight?.field : color && "field" in color ? color.field : undefined;
  const graduated = color?.type === "graduated" ? color : undefined;
  const palette = PALETTES.find((name) => name === graduated?.palette);
  const reclass = (change: StyleRequest) => restyle("color", change);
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
              onChange={({ target }) =>
                set({ color: { type: "single", color: target.value } }, `colour ${name}`)
              }
            />
          )}
        </Field>
      )}
      {!heat && numeric.some(({ name }) => name === colorBy) && (
        <Choice
          label="Classes of"
          value={graduated?.method ?? "category"}
          none={graduated?.method === "given" ? "My own breaks" : undefined}
          options={METHODS}
          onChange={(method) => method && reclass({ method })}
        />
      )}
      {graduated && (
        <>
          <Choice
            label="How many"
            value={String(graduated.colors.length)}
            options={CLASS_COUNTS}
            onChange={(classes) => reclass({ classes: Number(classes) })}
          />
          <Choice
            label="Palette"
            value={palette}
            none={palette ? undefined : "Automatic"}
            options={PALETTES.map((name) => [name, humanize(name.replace("_", " to "))] as const)}
            onChange={(chosen) => chosen && reclass({ palette: chosen })}
          />
          <Breaks breaks={breaksOf(style)} onChange={rebreak} />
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
