import { lazy, type ReactNode, useEffect, useState } from "react";
import { login } from "../client/api.ts";
import { queryClient, useWorkbench } from "../client/queries.ts";
import { DropZone } from "../files/drop-zone.tsx";
import { PrintDialog } from "../print/print-buttons.tsx";
import { showDialog, useDialog } from "../store/dialog.ts";
import { useThread, watchAddress } from "../threads/current.ts";
import { Boundary } from "../ui/boundary.tsx";
import { Failed, Loading } from "../ui/status.tsx";
import { Titles } from "../values/titled.tsx";
import { Layout } from "./layout.tsx";
import { takeTab } from "./tab-user.ts";
import { Toaster } from "./toaster.tsx";
import "./app.css";

const SignIn = lazy(() => import("./sign-in.tsx"));
const ThreadList = lazy(() => import("../threads/thread-list.tsx"));
const ConnectDialog = lazy(() => import("../models/connect-dialog.tsx"));
const MethodDialog = lazy(() => import("../work/method-dialog.tsx"));
const ReplayDialog = lazy(() => import("../work/replay-dialog.tsx"));
const ShareDialog = lazy(() => import("../share/share-dialog.tsx"));
const LibraryDialog = lazy(() => import("../library/library-dialog.tsx"));

function ThreadTitles({ children }: { children: ReactNode }) {
  return <Titles values={useThread((state) => state.values)}>{children}</Titles>;
}

function Workbench() {
  const dialog = useDialog((state) => state.dialog);
  const close = () => showDialog(null);
  useEffect(watchAddress, []);
  return (
    <ThreadTitles>
      <Layout />
      <DropZone />
      <Toaster />
      <Boundary what="The dialog">
        {dialog === "threads" && <ThreadList onClose={close} />}
        {dialog === "model" && <ConnectDialog onClose={close} />}
        {dialog === "method" && <MethodDialog onClose={close} />}
        {dialog === "replay" && <ReplayDialog onClose={close} />}
        {dialog === "share" && <ShareDialog onClose={close} />}
        {dialog === "library" && <LibraryDialog onClose={close} />}
        <PrintDialog />
      </Boundary>
    </ThreadTitles>
  );
}

function Gate() {
  const [signedOut, setSignedOut] = useState(false);
  const workbench = useWorkbench();
  const user = workbench.data?.user;
  const [admitted, setAdmitted] = useState<string>();
  useEffect(() => {
    if (user && takeTab(user)) setAdmitted(user);
  }, [user]);
  useEffect(() => {
    const onSignedOut = () => setSignedOut(true);
    login.addEventListener("signed-out", onSignedOut);
    return () => login.removeEventListener("signed-out", onSignedOut);
  }, []);

  function onSignedIn(): void {
    // It may be somebody else now.
    void queryClient.resetQueries();
    setSignedOut(false);
  }

  if (signedOut) return <SignIn onSignedIn={onSignedIn} />;
  if (workbench.data && (!user || user === admitted)) return <Workbench />;
  if (!workbench.error) return <Loading>Starting…</Loading>;
  return <Failed onRetry={workbench.refetch}>{workbench.error.message}</Failed>;
}

export function App() {
  return (
    <Boundary what="The page">
      <Gate />
    </Boundary>
  );
}
