import { ArrowRight } from "lucide-react";
import { Fragment } from "react";
import type { Health } from "../../src/wire/health.ts";
import { useHealth, useWorkbench } from "../client/queries.ts";
import { useModelName } from "../store/model.ts";
import { showDialog } from "../store/screen.ts";
import { Button } from "../ui/button.tsx";
import { plainName } from "../values/tool-names.ts";
import { sendMessage } from "./actions.ts";
import { examplesFor } from "./examples.ts";
import "./welcome.css";

function Unavailable({ health }: { health: Health }) {
  const capabilities = { "Shops and other places": health.places, "Spatial SQL": health.spatial };
  const lacking = [
    ...Object.entries(capabilities)
      .filter(([, { available }]) => !available)
      .map(([name, { detail }]) => ({ name, reason: detail })),
    ...health.withheld.map(({ tool, reason }) => ({ name: plainName(tool), reason })),
  ];
  if (lacking.length === 0) return null;
  return (
    <details className="unavailable">
      <summary>What is not available here, and why</summary>
      <dl>
        {lacking.map(({ name, reason }) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{reason}</dd>
          </Fragment>
        ))}
      </dl>
    </details>
  );
}

export function Welcome() {
  const health = useHealth().data;
  const hasImagery = Boolean(useWorkbench().data?.gibsUrl);
  const hasModel = Boolean(useModelName());
  return (
    <div className="welcome">
      <header>
        <h2>Ask about any place. Check every figure.</h2>
        <p>
          Ask in plain words, or drop in a file of your own. You get a map, a table, and an answer
          whose numbers lead back to their rows.
        </p>
      </header>
      {health && !hasModel && (
        <section className="welcome-connect">
          <p className="grow">
            To ask in your own words, connect a model: a free one on this computer, or a provider's.
          </p>
          <Button variant="primary" onClick={() => showDialog("model")}>
            Connect a model
          </Button>
        </section>
      )}
      {health && (
        <section>
          <h3 className="eyebrow">{hasModel ? "Try one" : "These run without one"}</h3>
          <ul className="examples" aria-label="Examples">
            {examplesFor(health, hasImagery, hasModel).map(({ icon: Icon, question, commands }) => (
              <li key={question}>
                <button
                  type="button"
                  onClick={() =>
                    sendMessage(hasModel || !commands ? question : commands.join("\n"))
                  }
                >
                  <Icon />
                  <span className="grow">{question}</span>
                  <ArrowRight />
                </button>
              </li>
            ))}
          </ul>
        </section>
      )}
      {health && <Unavailable health={health} />}
    </div>
  );
}
