import type { HostFact } from '@/lib/evidence/facts/host';
import type { Format } from '@/lib/parse/format';
import { secondsIn } from '@/lib/util/duration';
import { hasLine, matching, markMatching } from './lines';
import { timeOf } from './time';

type Field = [pattern: RegExp, read: (value: string) => HostFact];

function secondsUp(text: string): number {
  const amount = (unit: RegExp) => Number(unit.exec(text)?.[1] ?? 0);
  const hours = amount(/(\d+) day/) * 24 + amount(/(\d+):/);
  return (hours * 60 + amount(/:(\d+)/) + amount(/(\d+) min/)) * 60;
}

/** A format of labelled lines. `telling` is one that nothing else prints, and `other` those that do not matter. */
const labelled = (name: string, telling: RegExp, fields: Field[], other?: RegExp): Format => ({
  name,
  read(section, found) {
    const lines = found.unread;
    if (!section.command(name) && !hasLine(lines, telling)) return;
    for (const [pattern, read] of fields)
      for (const { line, groups } of matching(lines, pattern))
        found.add('host', read(groups.value ?? ''), line);
    if (other) markMatching(found, other, lines);
  },
});

export const hostnamectl = labelled(
  'hostnamectl',
  /^Static hostname: /,
  [
    [/^Static hostname: (?<value>[\w.-]+)$/, (hostname) => ({ hostname })],
    [/^Machine ID: (?<value>[\da-f]{32})$/, (machineId) => ({ machineId })],
    // With dashes, as the kernel and the Node have it.
    [
      /^Boot ID: (?<value>[\da-f]{32})$/,
      (id) => ({ bootId: id.replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-') }),
    ],
    [/^Operating System: (?<value>.{1,100})$/, (os) => ({ os })],
    [/^Kernel: Linux (?<value>\S+)$/, (kernel) => ({ kernel })],
  ],
  /^(?:Icon name|Chassis|Virtualization|CPE OS Name|Architecture|(?:Hardware|Firmware) \w+|\w+ hostname): /,
);

const CHRONY_OFFSET = /^System time\s+: (?<value>\d[\d.]{0,30} seconds (?:fast|slow)) of NTP time/;
/** Of ntpdate and `timedatectl timesync-status`, which give what must be added to the clock. */
const CORRECTION =
  /^(?:Offset: |server \S+, stratum [1-9]\d?, offset )(?<value>[+-]?\d(?:[\d.]{0,30}(?=,)|[\w. ]{0,40}s$))/;

export const timedatectl = labelled(
  'timedatectl',
  /^(?:Universal time: |(?:System clock|NTP) synchronized: |NTPSynchronized=|System time\s+: |Root distance: |server \S+, stratum )/,
  [
    [CHRONY_OFFSET, (text) => ({ clockOffsetSeconds: parseFloat(text) * (text.endsWith('slow') ? -1 : 1) })],
    [CORRECTION, (text) => ({ clockOffsetSeconds: -secondsIn(text) })],
    [/^Leap status\s+: (?<value>.*)/, (status) => ({ clockSynchronised: status !== 'Not synchronised' })],
    [/^(?:Universal time: |TimeUSec=)(?<value>.*)/, (time) => ({ clock: timeOf(time) })],
    [
      /^(?:(?:System clock|NTP) synchronized: |NTPSynchronized=)(?<value>yes|no)$/,
      (answer) => ({ clockSynchronised: answer === 'yes' }),
    ],
  ],
  /^(?:Local time|RTC time|Time zone|NTP \w+|RTC in local TZ|DST active|Network time on): |^(?:Reference ID|Stratum|Ref time \(UTC\)|\w+ (?:offset|freq|delay|dispersion|interval)|Frequency|Skew) +: |^(?:Timezone|LocalRTC|CanNTP|NTP|RTCTimeUSec)=/,
);

const PRETTY_NAME = /^PRETTY_NAME=["']?(?<value>[^"']{1,100})["']?$/;
export const osRelease = labelled(
  'os-release',
  PRETTY_NAME,
  [[PRETTY_NAME, (os) => ({ os })]],
  /^(?:NAME|ID|ID_LIKE|LOGO|ANSI_COLOR|(?:VERSION|REDHAT|CENTOS|ROCKY|PLATFORM|SUPPORT)\w*|\w+_(?:URL|NAME|CODENAME))=/,
);

const UPTIME = /^\d\d:\d\d(?::\d\d)? up (?<value>[\w ,:]{1,60}) load average/;
export const uptime = labelled('uptime', UPTIME, [[UPTIME, (text) => ({ uptimeSeconds: secondsUp(text) })]]);

const UNAME = /^Linux (?<value>[\w.-]+ \d+\.\d+\.\d\S*) #\d/;
export const uname = labelled('uname', UNAME, [
  [UNAME, (text) => ({ hostname: text.split(' ')[0], kernel: text.split(' ')[1] })],
]);
