import { isRecord } from "../../src/base/json.ts";
import "./figures.css";

/** What `create_card` stores. */
interface FigureCard {
  title?: string;
  description?: string;
  data?: { label?: string; value: string }[];
}

const isCard = (stored: unknown): stored is FigureCard => isRecord(stored);

/** A few headline figures, each under its label. */
export function Figures({ card }: { card: unknown }) {
  if (!isCard(card)) return null;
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
