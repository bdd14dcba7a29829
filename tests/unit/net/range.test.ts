import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { freeBlocks, nestedRuns } from '@/lib/net/blocks';
import { canonicalCidr, canonicalIp, contains, overlaps } from '@/lib/net/range';
import { hostOf, isMetadataAddress, isPublic } from '@/lib/net/scope';

const SEEDED = { seed: 20, numRuns: 200 };
const smallRange = fc
  .tuple(fc.nat(63), fc.nat(255), fc.integer({ min: 19, max: 27 }))
  .map(([third, fourth, bits]) => canonicalCidr(`10.0.${third}.${fourth}/${bits}`) as string);

describe('addresses and ranges', () => {
  it.each([
    ['10.5.52.1/24', '10.5.52.0/24'],
    [' FD00:10:244:0::1/64 ', 'fd00:10:244::/64'],
    ['0.0.0.0/0', '0.0.0.0/0'],
    ['10.0.0.0/33', undefined],
    ['10.0.0.0', undefined],
    ['10.244/16', undefined],
    ['10.0.0.256/24', undefined],
  ])('reads the range %j as %s', (text, expected) => expect(canonicalCidr(text)).toBe(expected));

  it.each(['10.1', '0x0a000001', '010.0.0.1', '1', '', 'worker-1'])(
    'does not take %j for an address',
    (text) => expect(canonicalIp(text)).toBeUndefined(),
  );

  it('never mixes the families', () => expect(overlaps('0.0.0.0/0', '::/0')).toBe(false));

  it('calls a range public when any of it is', () => {
    expect(['172.0.0.0/8', '172.16.0.0/12', '203.0.113.0/24'].map(isPublic)).toEqual([true, false, true]);
  });

  it('knows a metadata address in each of its spellings', () => {
    const spellings = [
      '169.254.169.254',
      '::ffff:169.254.169.254',
      '::ffff:a9fe:a9fe',
      'fd00:ec2::254',
      'fe80::1',
    ];
    expect(spellings.filter((ip) => !isMetadataAddress(ip))).toEqual([]);
    expect(['127.0.0.1', '10.0.0.1', 'fd00::1'].filter(isMetadataAddress)).toEqual([]);
  });

  it.each([
    ['https://[FD00::0:1]:2379', 'fd00::1'],
    ['API.example.org:6443', 'api.example.org'],
    ['https://', undefined],
  ])('finds the host of %s', (url, expected) => expect(hostOf(url)).toBe(expected));
});

describe('blocks', () => {
  it('finds the same overlaps as comparing every pair', () => {
    fc.assert(
      fc.property(fc.array(smallRange, { maxLength: 12 }), (cidrs) => {
        const items = cidrs.map((cidr) => ({ cidr }));
        const clashing = items.filter((a) => items.some((b) => a !== b && overlaps(a.cidr, b.cidr)));
        const found = nestedRuns(items, ({ cidr }) => cidr).filter((run) => run.length > 1);
        expect(new Set(found.flat())).toEqual(new Set(clashing));
      }),
      SEEDED,
    );
  });

  it('finds the same free blocks as trying each', () => {
    const pool = '10.0.16.0/20';
    const every = Array.from({ length: 16 }, (_, index) => `10.0.${16 + index}.0/24`);
    fc.assert(
      fc.property(fc.array(smallRange, { maxLength: 12 }), (taken) => {
        const listed = freeBlocks(pool, 24, taken).flatMap(({ first, last, blocks }) => {
          const stretch = every.slice(every.indexOf(first), every.indexOf(last) + 1);
          expect(stretch).toHaveLength(blocks);
          return stretch;
        });
        expect(listed).toEqual(
          every.filter((block) => contains(pool, block) && !taken.some((cidr) => overlaps(cidr, block))),
        );
      }),
      SEEDED,
    );
  });

  it('counts a huge IPv6 pool without walking it', () => {
    expect(freeBlocks('fd00::/32', 64, ['fd00::/64'])).toEqual([
      { first: 'fd00:0:0:1::/64', last: 'fd00:0:ffff:ffff::/64', blocks: 2 ** 32 - 1 },
    ]);
  });
});
