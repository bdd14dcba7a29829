import { readFileSync } from 'node:fs';

/** The first code block of a page of the docs that holds this text. */
export const blockIn = (page: string, text: string) =>
  [...readFileSync(`docs/${page}`, 'utf8').matchAll(/^```\w*\n(.*?)^```/gms)]
    .map(([, block]) => block)
    .find((block) => block.includes(text));
