import { randomBytes } from 'node:crypto';

/** Set by scripts/build-cli.ts. */
declare const NEXT_IN_DEV_MODE: boolean;

export const POLICY_HEADER = 'content-security-policy';

/** Only scripts that carry this response's nonce run, and those that they load. Nothing comes from another site. */
export function newPolicy(): string {
  const nonce = randomBytes(16).toString('base64');
  return [
    "default-src 'self'",
    `script-src 'nonce-${nonce}' 'strict-dynamic'${NEXT_IN_DEV_MODE ? " 'unsafe-eval'" : ''}`,
    // The map and the dialogs set styles of their own. A picture of the map embeds its images and fonts.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data: blob:",
    "font-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join('; ');
}

export const SECURITY_HEADERS = new Map([
  ['X-Frame-Options', 'DENY'],
  ['X-Content-Type-Options', 'nosniff'],
  // Other sites get no referrer. With "no-referrer", browsers would also blank the Origin of our own forms.
  ['Referrer-Policy', 'same-origin'],
]);
