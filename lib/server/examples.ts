import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import type { ExampleSummary } from './api-types';
import type { Evidence } from '@/lib/evidence/evidence';
import { analyse } from '@/lib/report/analyse';
import type { Report } from '@/lib/report/report';
import { compareNames } from '@/lib/util/words';

const About = z.object({ title: z.string(), description: z.string() });

const readJson = (file: string): unknown => JSON.parse(readFileSync(file, 'utf8'));

export function listExamples(folder: string): ExampleSummary[] {
  if (!existsSync(folder)) return [];
  const aboutFile = (name: string) => path.join(folder, name, 'about.json');
  return readdirSync(folder)
    .filter((name) => existsSync(aboutFile(name)))
    .sort(compareNames)
    .map((name) => ({ name, ...About.parse(readJson(aboutFile(name))) }));
}

export function judgeExample(folder: string, name: string): { evidence: Evidence; report: Report } | null {
  // The name comes from a URL, so only a listed one may become a path.
  const example = listExamples(folder).find((listed) => listed.name === name);
  if (!example) return null;
  const evidence = readJson(path.join(folder, name, 'recorded.json')) as Evidence;
  return { evidence, report: analyse(evidence, { now: new Date(), name: example.title, standalone: true }) };
}

export const exampleReport = (folder: string, name: string): Report | null =>
  judgeExample(folder, name)?.report ?? null;
