import { Picture } from "../chart/picture.tsx";
import { titleOf } from "../ui/format.ts";
import { type PictureContent, pictureUrl } from "./picture-url.ts";
import { AskButton, Frame, startView, type ViewProps } from "./view.tsx";

function ImageView({ item }: ViewProps<PictureContent>) {
  const { image } = item.value;
  const caption = [image?.date, image?.credit].filter(Boolean).join(" · ");
  return (
    <Frame item={item} action={<AskButton handle={item.handle} />}>
      <Picture url={pictureUrl(item.content)} label={titleOf(item.value)} caption={caption} />
    </Frame>
  );
}

void startView(ImageView);
