import { ExternalLink, Globe } from "lucide-react";
import { useShallow } from "zustand/shallow";
import { isWorthShowing, madeWith } from "../../src/transcript/cards.ts";
import type { Value } from "../../src/wire/values.ts";
import { Figures } from "../chart/figures.tsx";
import { useOutdated } from "../files/outdated.ts";
import { KeepButton } from "../library/buttons.tsx";
import { currentThread, useThread } from "../threads/current.ts";
import { titleOf, webAddress } from "../ui/format.ts";
import { useJson, usePictureUrl } from "../values/content.ts";
import { DownloadMenu } from "../values/download.tsx";
import { nameSource, shapeOf, sizeOf } from "../values/shape.ts";
import { ShowOnMap } from "../values/show-on-map.tsx";
import { LayerSketch } from "./layer-sketch.tsx";
import "./results.css";

function Thumbnail({ value }: { value: Value }) {
  const url = usePictureUrl(value);
  return (
    <span className="result-thumbnail" data-kind={value.kind}>
      {value.image ? <img src={url} alt="" loading="lazy" /> : <LayerSketch value={value} />}
    </span>
  );
}

function ResultCard({ value }: { value: Value }) {
  const isOpen = useThread(({ inspected }) => inspected?.name === value.name);
  const newestFirst = value.origin.sources
    .map(nameSource)
    .filter((name) => name !== value.title)
    .reverse();
  const open = () => currentThread().inspect(value.name);
  const isOutdated = useOutdated(value.name) || Boolean(value.replacedBy);
  const facts = [
    ...(isOutdated ? ["Out of date"] : []),
    sizeOf(value),
    ...new Set(newestFirst),
  ].join(" · ");
  return (
    <li className="result" aria-current={isOpen}>
      <button type="button" className="result-open" onClick={open}>
        <Thumbnail value={value} />
        <span className="result-text">
          <span className="truncate">{titleOf(value)}</span>
          <span className="hint truncate" title={facts} data-outdated={isOutdated || undefined}>
            {facts}
          </span>
        </span>
      </button>
      <ShowOnMap value={value} />
      <KeepButton value={value} />
      <DownloadMenu value={value} />
    </li>
  );
}

function LinkCard({ value }: { value: Value }) {
  const href = webAddress(useJson(value).data?.value);
  if (!href || !URL.canParse(href)) return null;
  return (
    <li className="result">
      <a className="result-open" href={href} target="_blank" rel="noreferrer">
        <span className="result-thumbnail">
          <Globe />
        </span>
        <span className="result-text">
          <span className="truncate">{value.title ?? "Open in NASA Worldview"}</span>
          <span className="hint truncate">{new URL(href).host}</span>
        </span>
        <ExternalLink />
      </a>
    </li>
  );
}

function FiguresCard({ value }: { value: Value }) {
  return (
    <li className="result">
      <Figures card={useJson(value).data?.value} />
    </li>
  );
}

/** A chart stands for the rows stored with it. */
function deservesCard(value: Value, _index: number, all: Value[]): boolean {
  if (!isWorthShowing(value, all)) return false;
  return !(value.table && madeWith(value, all).some((other) => shapeOf(other) === "chart"));
}

/** The values that a turn made, a card each. */
export function Results({ names }: { names: string[] }) {
  const values = useThread(
    useShallow((state) => state.values.filter(({ name }) => names.includes(name))),
  ).filter(deservesCard);
  if (values.length === 0) return null;
  return (
    <ul className="results" aria-label="Results">
      {values.map((value) => {
        const shape = shapeOf(value);
        if (shape === "link") return <LinkCard key={value.name} value={value} />;
        if (shape === "card") return <FiguresCard key={value.name} value={value} />;
        return <ResultCard key={value.name} value={value} />;
      })}
    </ul>
  );
}
