import "./figures.css";

/** What `create_card` stores. */
export interface FigureCard {
  title?: string;
  description?: string;
  data?: { label?: string; value?: unknown }[];
}

function show(value: unknown): string {
  if (typeof value === "number") return value.toLocaleString(undefined, { useGrouping: "min2" });
  return typeof value === "string" ? value : JSON.stringify(value ?? "–");
}

/** A few headline figures, each under its label. */
export function Figures({ card }: { card: FigureCard }) {
  return (
    <div className="figures">
      {card.title && <h3>{card.title}</h3>}
      {card.description && <p className="hint">{card.description}</p>}
      <dl>
        {card.data?.map(({ label, value }) => (
          <div key={`${label} ${value}`}>
            <dt className="hint">{label}</dt>
            <dd>{show(value)}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
