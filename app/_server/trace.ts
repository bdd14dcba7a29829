import { z } from 'zod';
import { engine } from './engine';
import { readQuery } from './input';
import { found } from './route';
import type { TraceSubject } from '@/lib/server/traces';

/** Longer than any namespace with its pod's name. */
const LONGEST = 400;

const End = z.string('Name a node, a pod or an address').max(LONGEST);
const Ends = z.object({ from: End, to: End });
const Search = z.object({ q: z.string().max(LONGEST).default('') });

const describe = ({ kind, name }: TraceSubject) => `${kind} "${name}"`;

export async function answerTrace(request: Request, subject: TraceSubject): Promise<Response> {
  const { from, to } = readQuery(request, Ends);
  return found(await engine().traces.trace(subject, from, to), describe(subject));
}

export async function answerEnds(request: Request, subject: TraceSubject): Promise<Response> {
  const { q } = readQuery(request, Search);
  return found(await engine().traces.ends(subject, q), describe(subject));
}
