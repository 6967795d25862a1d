import type { Legend, Swatch } from "./legend.ts";

function SwatchView({ shape, color, fillOpacity, opacity, dashed, radius }: Swatch) {
  const size = radius ? Math.ceil(radius * 2) + 2 : 16;
  const paint = { fill: color, fillOpacity, stroke: radius ? "none" : color, opacity };
  return (
    <svg className="map-swatch" width={size} height={size} aria-hidden="true">
      {shape === "point" && <circle cx="50%" cy="50%" r={radius ?? 4.5} {...paint} />}
      {shape === "line" && (
        <path d="M2 12 6.5 5l3.5 6 4-7" {...paint} fill="none" strokeWidth={2} />
      )}
      {shape === "polygon" && (
        <rect
          x={1.5}
          y={1.5}
          width={13}
          height={13}
          rx={3}
          strokeDasharray={dashed ? "3 2" : undefined}
          {...paint}
        />
      )}
    </svg>
  );
}

/** A layer's swatch, or its several colours side by side. */
export function LayerSymbol({ swatch, legends }: { swatch: Swatch; legends: Legend[] }) {
  const [legend] = legends;
  if (!legend || legend.type === "sizes") return <SwatchView {...swatch} />;
  const colors = legend.type === "ramp" ? legend.stops : legend.items;
  const bands = colors.slice(0, 5).map(({ color }, at, { length }) => {
    return `${color} 0 ${((at + 1) * 100) / length}%`;
  });
  return (
    <span
      className="map-bands"
      data-shape={swatch.shape}
      style={{ background: rampOf(bands), opacity: swatch.opacity }}
    />
  );
}

function rampOf(colors: string[]): string {
  return `linear-gradient(to right, ${colors.join()})`;
}

/** `under` is the heading above it, which it need not repeat. */
export function LegendView({ legend, under }: { legend: Legend; under?: string }) {
  return (
    <figure className="map-legend" data-type={legend.type}>
      {legend.title !== under && <figcaption>{legend.title}</figcaption>}
      {legend.type === "ramp" ? (
        <>
          <div
            className="map-ramp"
            style={{
              opacity: legend.opacity,
              background: rampOf(legend.stops.map(({ at, color }) => `${color} ${at * 100}%`)),
            }}
          />
          <div className="map-ramp-ends">
            {[...new Set(legend.labels)].map((label) => (
              <span key={label}>{label}</span>
            ))}
          </div>
        </>
      ) : (
        <ul>
          {legend.items.map(({ label, ...swatch }) => (
            <li key={label + swatch.color}>
              <SwatchView {...swatch} opacity={legend.opacity} />
              <span>{label}</span>
            </li>
          ))}
        </ul>
      )}
    </figure>
  );
}
