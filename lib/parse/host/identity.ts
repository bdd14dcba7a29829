import type { HostFact } from '@/lib/evidence/facts/host';
import type { Format, Found } from '@/lib/parse/format';
import type { Command } from '@/lib/parse/transcript/command';
import type { Section } from '@/lib/parse/transcript/section';
import { isPresent } from '@/lib/util/collections';
import { ipOf, isLinkLocal } from './addresses';
import { hasOption, isVerbatim, nonEmpty, operandsOf, wordsOf } from './lines';
import { oneLineFilesIn } from './shown-files';
import { timeOf } from './time';

type Reader = (text: string) => HostFact | undefined;

const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

const hostname: Reader = (text) => (/^[a-z\d][\w.-]{0,252}$/i.test(text) ? { hostname: text } : undefined);
const productUuid: Reader = (text) => (UUID.test(text) ? { productUuid: text.toLowerCase() } : undefined);

const addresses: Reader = (text) => {
  const ips = wordsOf(text).map((word) => ipOf(word));
  return ips.every(isPresent) ? { addresses: ips.filter((ip) => !isLinkLocal(ip)) } : undefined;
};

const kernel: Reader = (text) => {
  const release = /^(?:Linux (?:\S+ )?)?(\d+\.\d+\.\d\S*)/.exec(text)?.[1];
  return release ? { kernel: release } : undefined;
};

const clock: Reader = (text) => {
  const time = timeOf(text);
  if (time) return { clock: time };
  const zone = /\b(?![AP]M\b)[A-Z]{3,5}\b/.exec(text)?.[0];
  const local = zone && timeOf(text.replace(zone, 'UTC'));
  return local ? { localClock: { time: local, zone } } : undefined;
};

const FILES: [RegExp, Reader][] = [
  [/^\/(?:etc|proc\/sys\/kernel)\/hostname$/, hostname],
  [/\/machine-id$/, (text) => (/^[\da-f]{32}$/.test(text) ? { machineId: text } : undefined)],
  [/\/product_uuid$/, productUuid],
  [/\/boot_id$/, (text) => (UUID.test(text) ? { bootId: text } : undefined)],
  [
    /^\/proc\/uptime$/,
    (text) => (/^\d{1,12}\.\d+ [\d.]+$/.test(text) ? { uptimeSeconds: parseInt(text) } : undefined),
  ],
  [/^\/proc\/sys\/kernel\/osrelease$/, kernel],
];

function readerOf(command: Command): Reader | undefined {
  const { program, args } = command;
  if (program === 'hostname' && hasOption(command, 'Ii')) return addresses;
  if (program === 'hostname')
    return args.every((word) => /^(?:-[fs]|--fqdn)$/.test(word)) ? hostname : undefined;
  if (program === 'uname') return args.join() === '-n' ? hostname : kernel;
  if (program === 'date') return hasOption(command, 'drs') ? undefined : clock;
  return program === 'dmidecode' && args.includes('system-uuid') ? productUuid : undefined;
}

const fileReader = (path: string) => FILES.find(([pattern]) => pattern.test(path))?.[1];

function readersOf(command: Command): (Reader | undefined)[] {
  if (!isVerbatim(command)) return [undefined];
  return command.program === 'cat' ? operandsOf(command).map(fileReader) : [readerOf(command)];
}

/** Each of these commands answers in one line, which says nothing of what it is. */
function readAnswers(section: Section, found: Found): void {
  const readers = section.commands.flatMap(readersOf);
  if (!readers.some(isPresent)) return;
  const lines = nonEmpty(section.lines);
  let next = 0;
  let isAligned = true;
  for (const read of readers) {
    // After another command's output an answer is known by its shape, and a hostname, which has none, by being last.
    const from = isAligned || read !== hostname ? next : lines.length - 1;
    const candidates = lines.slice(from, isAligned ? from + 1 : undefined);
    const line = candidates.find(({ text }) => read?.(text.trim()));
    const fact = line && read?.(line.text.trim());
    if (fact) found.add('host', fact, line);
    if (read) next = line ? lines.indexOf(line) + 1 : next + Number(isAligned);
    else isAligned = false;
  }
}

export const identity: Format = {
  name: 'host identity',
  read(section, found) {
    for (const { path, line } of oneLineFilesIn(section, found)) {
      const fact = fileReader(path)?.(line.text.trim());
      if (fact) found.add('host', fact, line);
    }
    if (section.commands.some(({ program }) => program !== 'cat')) readAnswers(section, found);
  },
};
