import { engine } from './engine';
import { readQuery } from './input';
import { found } from './route';
import { TraceEndsQuery, TraceQuery } from './schemas';
import type { TraceSubject } from '@/lib/server/traces';

const describe = ({ kind, name }: TraceSubject) => `${kind} "${name}"`;

export async function answerTrace(request: Request, subject: TraceSubject): Promise<Response> {
  const { from, to } = readQuery(request, TraceQuery);
  return found(await engine().traces.trace(subject, from, to), describe(subject));
}

export async function answerEnds(request: Request, subject: TraceSubject): Promise<Response> {
  const { q } = readQuery(request, TraceEndsQuery);
  return found(await engine().traces.ends(subject, q), describe(subject));
}
