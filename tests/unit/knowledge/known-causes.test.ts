import { describe, expect, it } from 'vitest';
import { KNOWN_CAUSES, WORDINGS } from '@/lib/knowledge/programs';
import { eventsIn } from '@/lib/parse/logs/messages';
import { diagnoseFiles } from '@/tests/support/cases';

const IDS = KNOWN_CAUSES.map(({ id }) => id);
const findingsIn = async (text) => (await diagnoseFiles([{ name: 'paste.txt', text }])).findings;
const journal = (...messages) =>
  messages.map((message, index) => `Jan 02 09:00:0${index} w3 app[911]: ${message}`).join('\n');
const sampleOf = (type) => WORDINGS.find((wording) => wording.type === type && wording.sample).sample;

describe.each(KNOWN_CAUSES)('$id', ({ id, sample, gives, nearMiss, until = [], breaks = [], byPlugin }) => {
  it('comes first, is certain and blames the host that logged it', async () => {
    const [first, ...others] = await findingsIn(journal(sample));
    expect(first).toMatchObject({ check: id, nodes: ['w3'], certainty: 'certain' });
    expect(JSON.stringify(first)).not.toContain('undefined');
    expect(others.filter(({ check, causedBy }) => IDS.includes(check) || !causedBy)).toEqual([]);
  });

  it('is found in a bare line, with its values', async () => {
    expect((await findingsIn(sample))[0].check).toBe(id);
    expect(eventsIn(sample, undefined).find(({ type }) => type === id).values).toEqual(gives);
  });

  it('raises nothing on its near miss', async () => {
    expect(await findingsIn(journal(nearMiss))).toEqual([]);
  });

  const ends = [
    ...until.map(sampleOf),
    ...(breaks.includes('kubelet') ? [sampleOf('kubelet-started')] : []),
    ...(byPlugin ? [sampleOf('pod-started')] : []),
  ];

  it('is ended by a later recovery, and not by an earlier one', async () => {
    expect(ends).not.toEqual([]);
    for (const end of ends) {
      expect(await findingsIn(journal(sample, end))).toEqual([]);
      expect((await findingsIn(journal(end, sample)))[0].check).toBe(id);
    }
  });

  it("matches no other wording's sample", () => {
    const others = WORDINGS.filter((other) => other.sample && other.type !== id);
    expect(
      others.filter((other) => eventsIn(other.sample, other.program).some(({ type }) => type === id)),
    ).toEqual([]);
  });
});
