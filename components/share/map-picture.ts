import { saveFile } from './download';

/** Sharp enough to read when it is pasted into a ticket. */
const PIXEL_RATIO = 2;

async function asDataUrl(url: URL): Promise<string> {
  const response = await fetch(url);
  if (!response.ok) throw new Error('The map’s fonts could not be loaded. Reload the page.');
  const bytes = new Uint8Array(await response.arrayBuffer());
  return `data:font/woff2;base64,${btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''))}`;
}

/**
 * In any other font, names no longer fit and are cut off. html-to-image would find the fonts through a <base>
 * element, which the server's Content-Security-Policy forbids.
 */
async function embeddedFonts(): Promise<string> {
  const faces = [...document.styleSheets]
    .flatMap((sheet) => [...sheet.cssRules])
    .filter((rule) => rule instanceof CSSFontFaceRule);
  const embedded = faces.map(async ({ cssText, parentStyleSheet }) => {
    const file = /url\("([^"]+)"\)/.exec(cssText)?.[1];
    if (!file) return cssText;
    return cssText.replace(file, await asDataUrl(new URL(file, parentStyleSheet?.href ?? location.href)));
  });
  return (await Promise.all(embedded)).join('\n');
}

export async function saveMapPicture(): Promise<void> {
  const map = document.querySelector<HTMLElement>('[data-map]');
  if (!map) throw new Error('The map is not drawn yet.');
  const { toBlob } = await import('html-to-image');
  const backgroundColor = getComputedStyle(map).getPropertyValue('--color-ground');
  const fontEmbedCSS = await embeddedFonts();
  const picture = await toBlob(map, { backgroundColor, fontEmbedCSS, pixelRatio: PIXEL_RATIO });
  if (!picture) throw new Error('The browser could not make a picture of the map.');
  saveFile(picture, 'plumbline-map.png');
}
