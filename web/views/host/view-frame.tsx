import type { AppBridge } from "@modelcontextprotocol/ext-apps/app-bridge";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { messageOf } from "../../../src/base/problem.ts";
import { sendMessage } from "../../chat/actions.ts";
import { apiUrl } from "../../client/api.ts";
import { useTheme } from "../../store/theme.ts";
import { Notice } from "../../ui/status.tsx";
import { type FramedCall, hostView } from "./bridge.ts";
import "./view-frame.css";

const FIRST_HEIGHT = 320;
const MAX_HEIGHT = 720;

/** Another's HTML, with an origin of its own: it can reach neither the page nor the server. */
export default function ViewFrame({ call }: { call: FramedCall }) {
  const frame = useRef<HTMLIFrameElement>(null);
  const [bridge, setBridge] = useState<AppBridge>();
  const [height, setHeight] = useState(FIRST_HEIGHT);
  const [failure, setFailure] = useState<string>();
  const theme = useTheme((state) => state.theme);

  const host = useEffectEvent((element: HTMLIFrameElement) =>
    hostView(element, call, {
      theme,
      onHeight: (wanted) => setHeight(Math.min(wanted, MAX_HEIGHT)),
      onMessage: (text) => sendMessage(text),
      onFailure: (error) => setFailure(messageOf(error)),
    }),
  );
  useEffect(() => {
    if (!frame.current) return;
    const opened = host(frame.current);
    const [toolset = "", view = ""] = call.uri.slice("ui://".length).split("/");
    frame.current.src = apiUrl("GET /views/:toolset/:view", { toolset, view });
    setBridge(opened);
    return () => void opened.close();
  }, [call.uri]);
  useEffect(
    () => bridge?.setHostContext({ theme, displayMode: "inline", platform: "web" }),
    [bridge, theme],
  );

  if (failure) return <Notice tone="danger">This view could not be shown. {failure}</Notice>;
  return (
    <iframe
      ref={frame}
      className="view-frame"
      title={`View of ${call.tool}`}
      sandbox="allow-scripts"
      height={height}
    />
  );
}
