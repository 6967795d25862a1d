import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../src/base/package.ts";

/** A part may import its own files, and those of any later row. */
const ROWS = [
  ["cli", "index.ts"],
  ["app.ts"],
  ["http"],
  ["mcp"],
  ["runs"],
  ["agent"],
  ["toolsets"],
  ["models", "sources"],
  ["state"],
  ["duckdb", "postgres", "outbound", "raster"],
  ["geometry"],
  ["config"],
  ["wire"],
  ["base", "geoui"],
];

const root = packagePath("");
const imports = ["src", "web"].flatMap((top) =>
  readdirSync(join(root, top), { recursive: true })
    .filter((name) => /\.tsx?$/.test(name))
    .flatMap((name) => {
      const file = join(top, name);
      const specifiers = readFileSync(join(root, file), "utf8").matchAll(
        /(?:from |import ?\(?)"([^"]+)"/g,
      );
      return [...specifiers].map(([, specifier]) => ({
        from: file.split(sep),
        to: specifier.startsWith(".")
          ? relative(root, join(root, dirname(file), specifier)).split(sep)
          : [specifier],
      }));
    }),
);

const offenders = (isWrong) =>
  imports.filter(isWrong).map(({ from, to }) => `${from.join("/")} → ${to.join("/")}`);
const rowOf = (part) => ROWS.findIndex((row) => row.includes(part));

test("imports go one way", () => {
  expect(imports.length).toBeGreaterThan(500);
  const upwards = ({ from, to }) =>
    from[1] !== to[1] && (rowOf(from[1]) < 0 || rowOf(to[1]) <= rowOf(from[1]));
  expect(
    offenders((each) => each.from[0] === "src" && each.to[0] === "src" && upwards(each)),
  ).toEqual([]);
});

test("the page imports only what is shared with it", () => {
  const shared = ["wire", "geoui", "base"];
  expect(
    offenders(({ from, to }) => from[0] === "web" && to[0] === "src" && !shared.includes(to[1])),
  ).toEqual([]);
});

test("toolsets do not import each other", () => {
  const toolsetOf = (path) => path[1] === "toolsets" && path.length > 3 && path[2];
  expect(
    offenders(({ from, to }) => toolsetOf(from) && toolsetOf(to) && from[2] !== to[2]),
  ).toEqual([]);
});

test("LangGraph stays in the agent", () => {
  expect(
    offenders(({ from, to }) => to[0].startsWith("@langchain/langgraph") && from[1] !== "agent"),
  ).toEqual([]);
});
