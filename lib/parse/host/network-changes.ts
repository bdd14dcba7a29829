import type { EventType } from '@/lib/evidence/facts';
import type { Format, Found } from '@/lib/parse/format';
import type { Command } from '@/lib/parse/transcript/command';
import { ipOf, rangeOf } from './addresses';
import { hasLine, integerOf, operandsOf, wordAfter } from './lines';
import { isCniDevice } from '@/lib/knowledge/cnis/devices';
import type { Section } from '@/lib/parse/transcript/section';
import { addFile } from './files';

const FAILED = /^(?:RTNETLINK|Error|Cannot|Failed|Job for|modprobe:|sudo:)|denied|not permitted|No such file/;
const AGENT = /flannel|canal|calico-node|cilium/;
const NETWORK_UNIT = /^(?:flanneld?|k3s|k3s-agent)(?:\.service)?$/;

function addEvent(found: Found, type: EventType, { program }: Command, subject?: string): void {
  found.add('event', { type, subject, text: program, count: 1 });
}

function readIp(command: Command, found: Found): void {
  const [object = '', verb = '', ...rest] = operandsOf(command);
  const target = wordAfter(rest, 'dev') ?? rest[0];
  if (!target) return;
  if ('link'.startsWith(object)) {
    const mtu = integerOf(wordAfter(rest, 'mtu'));
    if (verb.startsWith('del')) addEvent(found, 'device-deleted', command, target);
    if (verb === 'set' && mtu) found.add('link', { name: target, mtu });
    if (verb === 'set' && rest.includes('up') && isCniDevice(target))
      found.add('link', { name: target, up: true });
  } else if ('route'.startsWith(object) && /^(?:a|add|replace)$/.test(verb)) {
    const to = rangeOf((rest[0] ?? '').replace('default', '0.0.0.0/0'));
    const [via, device, table] = ['via', 'dev', 'table'].map((key) => wordAfter(rest, key));
    if (to) found.add('route', { to, via: ipOf(via), device, table });
  }
}

function readChange(command: Command, found: Found): void {
  const { program, args } = command;
  const [first = '', ...others] = operandsOf(command);
  if (program === 'ip') readIp(command, found);
  if (program === 'rm' && first.endsWith('/subnet.env')) addFile(found, first, false);
  if (program === 'modprobe' && !args.some((word) => /^-[rnq]|^--(?:remove|dry|quiet)/.test(word))) {
    for (const name of [first, ...others].filter((word) => /^(?:vxlan|br_netfilter)$/.test(word)))
      found.add('module', { name, present: true });
  }
  const restartsUnit = first === 'restart' && others.some((unit) => NETWORK_UNIT.test(unit));
  const restartsAgent =
    program === 'kubectl' &&
    args.some((word) => /^(?:delete|restart)$/.test(word)) &&
    args.some((word) => AGENT.test(word));
  if (program === 'reboot' || restartsAgent || (program === 'systemctl' && restartsUnit))
    addEvent(found, 'network-restarted', command);
}

/** The kernel's answer when a tunnel is brought up on a port that another holds. */
function readRefusedPort(section: Section, found: Found): void {
  const device = section.command('ip')?.args.find((word) => isCniDevice(word));
  const line =
    device && section.lines.find(({ text }) => text === 'RTNETLINK answers: Address already in use');
  if (line)
    found.add('event', { type: 'vxlan-port-taken', subject: device, text: line.text, count: 1 }, line);
}

/** Commands that change a host's network, so that a repair in a transcript ends the fault above it. */
export const networkChanges: Format = {
  name: 'network changes',
  read(section, found) {
    readRefusedPort(section, found);
    if (
      section.promptless ||
      section.commands.length === 0 ||
      section.refused ||
      hasLine(section.lines, FAILED)
    )
      return;
    for (const command of section.commands) readChange(command, found);
  },
};
