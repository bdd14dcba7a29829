import { readdirSync, readFileSync } from 'node:fs';

const FOLDER = new URL('../../../fixtures/cluster/', import.meta.url);

export const fixture = (name: string) => readFileSync(new URL(name, FOLDER), 'utf8');

export const FIXTURES = readdirSync(FOLDER);

/** As a web page shows text that was not marked as code. */
export const collapsed = (text: string) => text.replace(/^ +/gm, '').replace(/[ \t]+/g, ' ');
