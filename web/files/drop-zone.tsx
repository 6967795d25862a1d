import { FileUp } from "lucide-react";
import { useEffect, useState } from "react";
import { useWorkbench } from "../client/queries.ts";
import { uploadFiles } from "./uploads.ts";
import "./files.css";

const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files");

/** Takes files dropped anywhere on the page. */
export function DropZone() {
  const [isOver, setIsOver] = useState(false);
  const maxMb = useWorkbench().data?.maxUploadMb ?? 0;
  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    function onOver(event: DragEvent): void {
      if (!hasFiles(event)) return;
      event.preventDefault();
      setIsOver(true);
    }
    function onDrop(event: DragEvent): void {
      if (!hasFiles(event)) return;
      event.preventDefault();
      setIsOver(false);
      uploadFiles(event.dataTransfer?.files ?? [], maxMb);
    }
    addEventListener("dragover", onOver, { signal });
    addEventListener("dragleave", (event) => event.relatedTarget ?? setIsOver(false), { signal });
    addEventListener("drop", onDrop, { signal });
    return () => listening.abort();
  }, [maxMb]);

  if (!isOver) return null;
  return (
    <div className="drop-zone">
      <div className="card">
        <FileUp />
        <h2>Drop to add it</h2>
        <p className="hint">
          CSV, a spreadsheet, GeoJSON, a shapefile’s parts, GeoPackage, KML, GPX or Parquet, up to{" "}
          {maxMb} MB
        </p>
      </div>
    </div>
  );
}
