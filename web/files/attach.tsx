import { Paperclip, X } from "lucide-react";
import { type ChangeEvent, useRef } from "react";
import { useWorkbench } from "../client/queries.ts";
import { IconButton } from "../ui/button.tsx";
import { Notice, Progress, Spinner } from "../ui/status.tsx";
import { type Upload, uploadFiles, useUploads } from "./uploads.ts";
import "./files.css";

export function AttachButton() {
  const picker = useRef<HTMLInputElement>(null);
  const maxMb = useWorkbench().data?.maxUploadMb ?? 0;
  function onChange({ target }: ChangeEvent<HTMLInputElement>): void {
    uploadFiles(target.files ?? [], maxMb);
    target.value = "";
  }
  return (
    <>
      <input ref={picker} type="file" multiple hidden onChange={onChange} />
      <IconButton icon={Paperclip} label="Attach a file" onClick={() => picker.current?.click()} />
    </>
  );
}

function UploadRow({ upload: { fileName, sent, failure, dismiss } }: { upload: Upload }) {
  const label = `${failure ? "Dismiss" : "Cancel"} ${fileName}`;
  const close = <IconButton small icon={X} label={label} onClick={dismiss} />;
  if (failure) {
    return (
      <Notice tone="danger" action={close}>
        <strong>{fileName}</strong> was not added. {failure}
      </Notice>
    );
  }
  return (
    <div className="upload">
      <div className="row">
        <Spinner />
        <span className="grow truncate" role="status">
          {sent < 1 ? "Sending" : "Reading"} {fileName}…
        </span>
        {close}
      </div>
      <Progress label={`Sending ${fileName}`} share={sent} />
    </div>
  );
}

export function UploadList() {
  const uploads = useUploads((state) => state.uploads);
  return uploads.map((upload) => <UploadRow key={upload.id} upload={upload} />);
}
