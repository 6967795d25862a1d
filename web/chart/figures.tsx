import "./figures.css";

/** What `create_card` stores. */
export interface FigureCard {
  title?: string;
  description?: string;
  data?: { label?: string; value: string }[];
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
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
