import { saveFile } from './download';

/** Sharp enough to read when it is pasted into a ticket. */
const PIXEL_RATIO = 2;

export async function saveMapPicture(): Promise<void> {
  const map = document.querySelector<HTMLElement>('[data-map]');
  if (!map) throw new Error('The map is not drawn yet.');
  const { toBlob } = await import('html-to-image');
  const backgroundColor = getComputedStyle(map).getPropertyValue('--color-ground');
  const picture = await toBlob(map, { backgroundColor, pixelRatio: PIXEL_RATIO });
  if (!picture) throw new Error('The browser could not make a picture of the map.');
  saveFile(picture, 'plumbline-map.png');
}
