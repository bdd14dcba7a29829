import which from 'which';

/** The headless shell comes first: it opens a page for a fraction of the whole browser's work. */
const NAMES = ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome'];

export const findChromium = (): string | undefined =>
  NAMES.map((name) => which.sync(name, { nothrow: true })).find((found) => found !== null);

/** The system's Chromium, kept from calling its maker. */
export const launchOptions = () => ({
  executablePath: findChromium(),
  args: [
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--disable-quic',
    // An emulated GPU is slower than drawing without one.
    '--disable-gpu',
  ],
});
