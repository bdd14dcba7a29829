import { describe, expect, it } from 'vitest';
import { FactIndex } from '@/lib/evidence/fact-index';
import { evidenceOf, factsIn } from '@/tests/support/paste';

const EXIT = 'failed to run Kubelet: no such thing';
const TIME = '2026-03-10T11:00:00.100000000Z';

const record = (_HOSTNAME, MESSAGE) =>
  JSON.stringify({
    __CURSOR: 's=0a',
    __REALTIME_TIMESTAMP: '1773140400000000',
    _HOSTNAME,
    SYSLOG_IDENTIFIER: 'kubelet',
    MESSAGE,
  });
const docker = (log) => JSON.stringify({ log, stream: 'stderr', time: TIME });
const exitsIn = (...lines) =>
  factsIn(lines.join('\n'), 'event').filter(({ type }) => type === 'kubelet-exited');

describe('the journal as JSON', () => {
  it('gives each line its own host, time and program', () => {
    expect(exitsIn(record('w1', EXIT), record('w2', '"command failed" err="x"'))).toMatchObject([
      { on: 'w1', text: EXIT, loggedAt: '2026-03-10T11:00:00.000Z' },
      { on: 'w2', text: '"command failed" err="x"' },
    ]);
  });

  it('reads and masks a message that is given as bytes', () => {
    const bytes = [...Buffer.from(`\u001b[31m${EXIT} password=canary-1`)];
    expect(exitsIn(record('w1', bytes), record('w1', null))).toMatchObject([
      { text: `${EXIT} password=MASKED` },
    ]);
  });

  it('reads the records before one that is cut short', () => {
    expect(exitsIn(record('w1', EXIT), record('w1', 'more').slice(0, 70))).toHaveLength(1);
  });
});

describe("a container's log", () => {
  it.each([
    ['with timestamps', [`${TIME} ${EXIT}`]],
    ['from the runtime', [`${TIME} stderr F ${EXIT}`]],
    [
      'in chunks, with the other stream between them',
      [
        `${TIME} stderr P failed to r`,
        `${TIME} stdout F hello`,
        `${TIME} stderr F un Kubelet: no such thing`,
      ],
    ],
    ['from Docker', [docker(`${EXIT}\n`), docker('bye\n')]],
    ['from Docker in chunks', [docker('failed to r'), docker('un Kubelet: no such thing\n')]],
  ])('is read %s', (_, lines) => {
    expect(exitsIn(...lines)).toMatchObject([{ text: EXIT, loggedAt: '2026-03-10T11:00:00.100Z' }]);
  });

  it('masks a secret that a cut divides', () => {
    const [exit] = exitsIn(`${TIME} stderr P ${EXIT} pass`, `${TIME} stderr F word=canary-1`);
    expect(exit.text).toBe(`${EXIT} password=MASKED`);
  });
});

it('keeps a recovery that follows complaints about very many addresses', () => {
  const dials = Array.from({ length: 600 }, (_, at) => `${TIME} dial tcp 10.0.0.1:${at + 1}: i/o timeout`);
  const facts = new FactIndex(evidenceOf([...dials, `${TIME} "Started kubelet"`].join('\n')));
  expect(facts.all('event').map(({ type }) => type)).toContain('kubelet-started');
});
