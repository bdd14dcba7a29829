import which from 'which';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

export const findChromium = (): string | undefined =>
  NAMES.map((name) => which.sync(name, { nothrow: true })).find((found) => found !== null);

/** The system's Chromium, kept from calling its maker. */
export const launchOptions = () => ({
  executablePath: findChromium(),
  args: ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'],
});
