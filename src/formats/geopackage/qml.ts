import { rgb } from "d3-color";
import { identifier, literal } from "../../duckdb/sql.ts";
import {
  fillOpacityOf,
  HEAT_COLORS,
  type Look,
  MIN_RADIUS,
  radiusFor,
  reachOf,
  type Shape,
} from "../../map/look.ts";
import { type ColorClass, classesOf } from "../writing/layer-look.ts";

type Attributes = Record<string, string | number>;

/** QGIS measures symbols in millimetres, and a CSS pixel is this many. */
const PIXEL = 25.4 / 96;
const SYMBOLS = {
  point: { type: "marker", class: "SimpleMarker" },
  line: { type: "line", class: "SimpleLine" },
  polygon: { type: "fill", class: "SimpleFill" },
};

/** A QGIS style that draws a layer as the page does. */
export function qmlOf(look: Look): string {
  const { color, label } = look.style;
  const isHeat = color?.type === "heat" && look.shapes.join() === "point";
  return `<!DOCTYPE qgis>\n${element(
    "qgis",
    { version: "3.28.0", styleCategories: "Symbology|Labeling", labelsEnabled: label ? 1 : 0 },
    isHeat ? heatRenderer(color.weight?.field) : renderer(look),
    label ? labelling(label.field) : "",
  )}`;
}

/** Rules, since QGIS's graduated classes put a value on a break in the class below, and hide empty cells. */
function renderer(look: Look): string {
  const { field, classes } = classesOf(look) ?? {};
  if (!field || !classes) {
    return element(
      "renderer-v2",
      { type: "singleSymbol" },
      element("symbols", {}, symbol(look, look.color, 0)),
    );
  }
  const rules = classes.map((own, index) =>
    element("rule", {
      key: `class-${index}`,
      symbol: index,
      label: own.label,
      filter: filterOf(own, field),
    }),
  );
  return element(
    "renderer-v2",
    { type: "RuleRenderer" },
    element("rules", { key: "classes" }, ...rules),
    element("symbols", {}, ...classes.map(({ color }, index) => symbol(look, color, index))),
  );
}

function filterOf({ test }: ColorClass, field: string): string {
  const cell = identifier(field);
  if (!test) return "ELSE";
  if (test === "empty") return `coalesce(to_string(${cell}), '') = ''`;
  // In a QGIS expression, unlike SQL, a backslash escapes.
  if ("equals" in test)
    return `to_string(${cell}) = ${literal(test.equals.replaceAll("\\", "\\\\"))}`;
  const limits = [
    test.from !== undefined && `${cell} >= ${test.from}`,
    test.below !== undefined && `${cell} < ${test.below}`,
  ];
  return limits.filter(Boolean).join(" AND ") || `${cell} IS NOT NULL`;
}

function symbol(look: Look, color: string, name: number): string {
  const [shape = "point"] = look.shapes;
  const settings: Record<Shape, Attributes> = {
    point: {
      name: "circle",
      color: channels(color),
      outline_color: channels("white"),
      outline_width: 0.2,
      size: look.role === "pin" ? 4 : 2.6,
    },
    line: { line_color: channels(color), line_width: 0.5 },
    polygon: {
      color: channels(color, fillOpacityOf(look)),
      outline_color: channels(classesOf(look) ? "white" : color),
      outline_width: classesOf(look) ? 0.1 : 0.4,
      outline_style: look.role === "area" ? "dash" : "solid",
    },
  };
  const { type, class: kind } = SYMBOLS[shape];
  const sized = shape === "point" ? sizeProperty(look) : "";
  return element(
    "symbol",
    { name, type, alpha: 1 },
    element("layer", { class: kind, enabled: 1 }, map({}, ...options(settings[shape])), sized),
  );
}

function sizeProperty({ style: { size }, rows }: Look): string {
  if (!size) return "";
  const reach = reachOf(size);
  const radius = `${radiusFor(size, rows, reach)} * sqrt(abs(${identifier(size.field)}) / ${reach})`;
  const property = map(
    { name: "size" },
    element("Option", { name: "active", type: "bool", value: "true" }),
    element("Option", { name: "type", type: "int", value: 3 }),
    ...options({ expression: `${2 * PIXEL} * max(coalesce(${radius}, 0), ${MIN_RADIUS})` }),
  );
  const collection = map(
    {},
    map({ name: "properties" }, property),
    ...options({ type: "collection" }),
  );
  return element("data_defined_properties", {}, collection);
}

function heatRenderer(weight: string | undefined): string {
  const stops = HEAT_COLORS.slice(0, -1).map(
    (color, index) => `${(index + 1) / HEAT_COLORS.length};${channels(color, 0.85)}`,
  );
  const ramp = options({
    color1: channels(HEAT_COLORS[0], 0),
    color2: channels(HEAT_COLORS.at(-1)),
    stops: stops.join(":"),
  });
  return element(
    "renderer-v2",
    {
      type: "heatmapRenderer",
      radius: 6,
      quality: 2,
      weight_expression: weight ? identifier(weight) : "",
    },
    element("colorramp", { name: "[source]", type: "gradient" }, map({}, ...ramp)),
  );
}

function labelling(field: string): string {
  const halo = element("text-buffer", {
    bufferDraw: 1,
    bufferSize: 0.8,
    bufferColor: channels("white"),
  });
  const text = { fieldName: field, isExpression: 0, fontSize: 9, textColor: channels("#22303a") };
  return element(
    "labeling",
    { type: "simple" },
    element("settings", {}, element("text-style", text, halo)),
  );
}

function channels(color = "black", opacity = 1): string {
  const { r, g, b } = rgb(color);
  return [r, g, b, Math.round(opacity * 255)].join();
}

function map(attributes: Attributes, ...children: string[]): string {
  return element("Option", { ...attributes, type: "Map" }, ...children);
}

function options(settings: Attributes): string[] {
  return Object.entries(settings).map(([name, value]) =>
    element("Option", { name, type: "QString", value }),
  );
}

function element(name: string, attributes: Attributes, ...children: string[]): string {
  const written = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${escapeAttribute(`${value}`)}"`,
  );
  return `<${name}${written.join("")}>${children.join("")}</${name}>`;
}

/** XML cannot hold other control characters at all. */
function escapeAttribute(text: string): string {
  return text
    .replace(/[&<>"\t\n\r]/g, (character) => `&#${character.charCodeAt(0)};`)
    .replace(/[\p{Cc}\uFFFE\uFFFF]/gu, "");
}
