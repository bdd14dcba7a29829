import { InvalidArgumentError } from 'commander';

export function parseOrigin(text: string): string {
  const url = /^https?:\/\//i.test(text) ? URL.parse(text) : null;
  if (!url) throw new InvalidArgumentError('Give a URL such as https://plumbline.example.com.');
  return url.origin;
}
