export interface PictureContent {
  media_type: string;
  base64: string;
}

export function pictureUrl({ media_type, base64 }: PictureContent): string {
  return `data:${media_type};base64,${base64}`;
}
