import { History, Map as MapIcon, MessageSquare, Table2 } from "lucide-react";
import { lazy, useSyncExternalStore } from "react";
import { Group, Panel, Separator, useDefaultLayout } from "react-resizable-panels";
import { Chat } from "../chat/chat.tsx";
import { MapPane } from "../map/map-pane.tsx";
import { currentThread, useThread } from "../threads/current.ts";
import type { Pane } from "../threads/state.ts";
import { Boundary } from "../ui/boundary.tsx";
import { Button } from "../ui/button.tsx";
import { Loading } from "../ui/status.tsx";
import { Header } from "./header.tsx";
import "./layout.css";

const ValuePanel = lazy(() => import("../panel/value-panel.tsx"));

const narrowScreen = matchMedia("(max-width: 759px)");

function watchWidth(onChange: () => void): () => void {
  narrowScreen.addEventListener("change", onChange);
  return () => narrowScreen.removeEventListener("change", onChange);
}

function MapArea() {
  const turn = useThread((state) => state.viewedTurn);
  return (
    <div className="map-area">
      <Boundary what="The map">
        <MapPane />
      </Boundary>
      {turn !== null && (
        <div className="card row past-turn" role="status">
          <History />
          The map after turn {turn}
          <Button small variant="primary" onClick={() => currentThread().viewTurn(null)}>
            Back to now
          </Button>
        </div>
      )}
    </div>
  );
}

function PanelArea({ enlarged }: { enlarged?: boolean }) {
  return (
    <section className="panel-area" aria-label="Result" data-enlarged={enlarged}>
      <Boundary what="The result" fallback={<Loading>Opening…</Loading>}>
        <ValuePanel />
      </Boundary>
    </section>
  );
}

function WideLayout({ hasPanel }: { hasPanel: boolean }) {
  const enlarged = useThread((screen) => screen.enlarged);
  const columns = useDefaultLayout({
    id: "plumbline.columns",
    onlySaveAfterUserInteractions: true,
  });

  return (
    <main className="wide">
      <Group defaultLayout={columns.defaultLayout} onLayoutChanged={columns.onLayoutChanged}>
        <Panel
          id="chat"
          defaultSize={420}
          minSize={320}
          maxSize="60%"
          groupResizeBehavior="preserve-pixel-size"
        >
          <div className="chat-area">
            <Header />
            <Chat />
          </div>
        </Panel>
        <Separator className="divider" aria-label="Width of the chat" />
        <Panel id="stage" className="stage">
          <Group orientation="vertical">
            <Panel id="map" minSize={120} inert={enlarged}>
              <MapArea />
            </Panel>
            {hasPanel && (
              <>
                <Separator className="divider" aria-label="Height of the map" disabled={enlarged} />
                <Panel id="result" defaultSize="40%" minSize={160}>
                  <PanelArea enlarged={enlarged} />
                </Panel>
              </>
            )}
          </Group>
        </Panel>
      </Group>
    </main>
  );
}

const TABS = [
  { pane: "chat", label: "Chat", icon: MessageSquare },
  { pane: "map", label: "Map", icon: MapIcon },
  { pane: "panel", label: "Result", icon: Table2 },
] as const;

/** One pane at a time. The others keep their size, so the map can frame results while hidden. */
function NarrowLayout({ hasPanel }: { hasPanel: boolean }) {
  const wanted = useThread((screen) => screen.pane);
  const shown: Pane = wanted === "panel" && !hasPanel ? "chat" : wanted;
  return (
    <div className="narrow">
      <Header />
      <main>
        <div className="chat-area" inert={shown !== "chat"}>
          <Chat />
        </div>
        <div inert={shown !== "map"}>
          <MapArea />
        </div>
        <div inert={shown !== "panel"}>{hasPanel && <PanelArea />}</div>
      </main>
      <nav aria-label="Panes">
        {TABS.filter(({ pane }) => hasPanel || pane !== "panel").map(({ pane, label, icon }) => (
          <Button
            key={pane}
            variant="quiet"
            icon={icon}
            aria-pressed={pane === shown}
            onClick={() => currentThread().showPane(pane)}
          >
            {label}
          </Button>
        ))}
      </nav>
    </div>
  );
}

export function Layout() {
  const isNarrow = useSyncExternalStore(watchWidth, () => narrowScreen.matches);
  const hasPanel = useThread(({ inspected }) => inspected !== null);
  return isNarrow ? <NarrowLayout hasPanel={hasPanel} /> : <WideLayout hasPanel={hasPanel} />;
}
