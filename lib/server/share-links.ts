/** A link's address is its key, so nothing may index it, keep it or pass it on. */
export const LINK_HEADERS = new Map([
  ['X-Robots-Tag', 'noindex'],
  ['Referrer-Policy', 'no-referrer'],
  ['Cache-Control', 'no-store'],
]);

export const linkPath = (secret: string): string => `/s/${secret}`;

export const isUnderLinks = (url: string): boolean => /^\/s(?:[/?]|$)/.test(url);

/** An empty or mangled link goes to the same page as any dead one, and not to a redirect or another error. */
export const linkPageOf = (url: string): string =>
  /^\/s\/\w+\/?(?:\?|$)/.test(url) ? url : linkPath('none');
