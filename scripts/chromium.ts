import which from 'which';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

export const findChromium = (): string | undefined =>
  NAMES.map((name) => which.sync(name, { nothrow: true })).find((found) => found !== null);
