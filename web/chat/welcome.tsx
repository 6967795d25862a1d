import { ArrowRight } from "lucide-react";
import { Fragment } from "react";
import type { Health } from "../../src/wire/health.ts";
import { useHealth, useWorkbench } from "../client/queries.ts";
import { showDialog } from "../store/dialog.ts";
import { useModelName } from "../store/model.ts";
import { useThread } from "../threads/current.ts";
import { Button } from "../ui/button.tsx";
import { WithCode } from "../ui/with-code.tsx";
import { useToolTitle } from "../values/titles.ts";
import { sendMessage } from "./actions.ts";
import { examplesFor } from "./examples.ts";
import { Results } from "./results.tsx";
import "./welcome.css";

function Unavailable({ health }: { health: Health }) {
  const toolTitle = useToolTitle();
  const capabilities = { "Shops and other places": health.places, "Spatial SQL": health.spatial };
  const lacking = [
    ...Object.entries(capabilities)
      .filter(([, { available }]) => !available)
      .map(([name, { detail }]) => ({ name, reason: detail })),
    ...health.withheld.map(({ tool, reason }) => ({ name: toolTitle(tool), reason })),
  ];
  if (lacking.length === 0) return null;
  return (
    <details className="unavailable">
      <summary>What is not available here, and why</summary>
      <dl>
        {lacking.map(({ name, reason }) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>
              <WithCode text={reason} />
            </dd>
          </Fragment>
        ))}
      </dl>
    </details>
  );
}

function ConnectOffer() {
  return (
    <section className="welcome-connect">
      <p>
        To ask in your own words, connect a model: a free one on this computer, or a provider's.
      </p>
      <Button variant="primary" onClick={() => showDialog("model")}>
        Connect a model
      </Button>
    </section>
  );
}

function Examples({ health, hasModel }: { health: Health; hasModel: boolean }) {
  const hasImagery = Boolean(useWorkbench().data?.gibsUrl);
  return (
    <section>
      <h3 className="eyebrow">{hasModel ? "Try one" : "These run without one"}</h3>
      <ul className="examples" aria-label="Examples">
        {examplesFor(health, hasImagery, hasModel).map(({ icon: Icon, question, commands }) => (
          <li key={question}>
            <button
              type="button"
              onClick={() => sendMessage(hasModel || !commands ? question : commands.join("\n"))}
            >
              <Icon />
              <span className="grow">{question}</span>
              <ArrowRight />
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}

/** A thread with no turns: what Plumbline is, or the files and drawings that wait for a question. */
export function Welcome() {
  const health = useHealth().data;
  const hasModel = Boolean(useModelName());
  const values = useThread((state) => state.values);
  const offer = health && !hasModel && <ConnectOffer />;
  if (values.length > 0) {
    return (
      <div className="welcome">
        <h2>What would you like to know about this?</h2>
        <Results names={values.map(({ name }) => name)} />
        {offer}
      </div>
    );
  }
  return (
    <div className="welcome">
      <header>
        <h2>Ask about any place. Check every figure.</h2>
        <p>
          Ask in plain words, drop in a file, or paste a link to data. You get a map, a table, and
          an answer whose numbers lead back to their rows.
        </p>
      </header>
      {offer}
      {health && <Examples health={health} hasModel={hasModel} />}
      {health && <Unavailable health={health} />}
    </div>
  );
}
