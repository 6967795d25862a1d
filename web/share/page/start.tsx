import { Titles } from "../../values/titled.tsx";
import "../../ui/base.css";
import { useLayoutEffect, useMemo, useState, useSyncExternalStore } from "react";
import { createRoot } from "react-dom/client";
import { SHARE_DATA_ID, type SharePageData } from "../../../src/wire/shares.ts";
import { OpenClaim } from "../../chat/claims.tsx";
import { Boundary } from "../../ui/boundary.tsx";
import { Article } from "./article.tsx";
import { type Opened, Panel } from "./panel.tsx";
import { type Reading, ReadingContext } from "./reading.ts";
import { hasMap, SharedMap } from "./shared-map.tsx";
import "./share.css";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function onThemeChange(notify: () => void): () => void {
  prefersDark.addEventListener("change", notify);
  return () => prefersDark.removeEventListener("change", notify);
}

function SharePage({ data, Plotly }: { data: SharePageData; Plotly: Reading["Plotly"] }) {
  const { snapshot } = data;
  const theme = useSyncExternalStore(onThemeChange, () => (prefersDark.matches ? "dark" : "light"));
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  const withMap = hasMap(snapshot);
  const [opened, open] = useState<Opened | undefined>(() =>
    // Beside the text, something should be on show. On a phone it would cover the text.
    withMap || innerWidth <= 860 || snapshot.values.length === 0
      ? undefined
      : { shared: snapshot.values.at(-1) },
  );
  const [lit, light] = useState<Reading["lit"]>();
  const claims = useMemo(
    () => ({ opened: opened?.claim, open: (claim: Opened["claim"]) => open({ claim }) }),
    [opened],
  );

  return (
    <ReadingContext value={{ ...data, theme, Plotly, lit, light }}>
      <OpenClaim value={claims}>
        <Article opened={opened?.shared} onOpen={(shared) => open({ shared })} />
      </OpenClaim>
      {(withMap || opened) && (
        <div className="share-stage">
          {withMap && (
            <section className="share-map" aria-label="Map">
              <Boundary what="The map">
                <SharedMap />
              </Boundary>
            </section>
          )}
          {opened && <Panel opened={opened} onClose={() => open(undefined)} />}
        </div>
      )}
    </ReadingContext>
  );
}

/** Shows the snapshot that lies in this document. */
export function startShare(Plotly?: Reading["Plotly"]): void {
  const data: SharePageData = JSON.parse(document.getElementById(SHARE_DATA_ID)?.textContent ?? "");
  const main = document.body.appendChild(document.createElement("main"));
  main.className = "share";
  createRoot(main).render(
    <Titles values={data.snapshot.values.map(({ value }) => value)}>
      <SharePage {...{ data, Plotly }} />
    </Titles>,
  );
}
