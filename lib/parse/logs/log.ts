import type { EventFact } from '@/lib/evidence/facts';
import { POD_HOST_PREFIX, UNNAMED_HOST } from '@/lib/evidence/facts/host';
import { gapBetween } from '@/lib/evidence/order';
import type { Format, Found } from '@/lib/parse/format';
import type { Line, Section } from '@/lib/parse/transcript/section';
import { logLineOf } from './envelope';
import { eventsIn } from './messages';
import { messageLines } from './records';
import { speakerOf, type Speaker } from './speaker';
import { runsBackwards, stampOf } from './stamps';

const LONGEST_QUOTE = 400;
const MOST_EVENTS = 500;
const TAIL_LINES = 3;
const CONTROL_PLANE = /^(kube-|etcd$)/;
/** A program that dies on a bad flag buries the reason in its usage text. */
const FATAL =
  /^(?:\S+ std\w+ [FP] )?(?:Error:|error:|panic:|F\d{4} |E\d{4} .*"command failed")|"level":"(?:fatal|panic)"| [CF] \| /;

/** A wrapped error ends in its cause, so it is the middle that goes. */
const shortened = (text: string) =>
  text.length > LONGEST_QUOTE
    ? `${text.slice(0, LONGEST_QUOTE / 2)}…${text.slice(-LONGEST_QUOTE / 2)}`
    : text;

const isUnplaced = (host = UNNAMED_HOST) => host === UNNAMED_HOST || host.startsWith(POD_HOST_PREFIX);

type Said = Pick<EventFact, 'type' | 'subject' | 'values' | 'loggedAt' | 'newestFirst' | 'dumped' | 'doubt'>;

/** A log's own line counts before a sentence about it, and a newer line before an older. */
const outweighs = (kept: Said, next: Said): boolean =>
  kept.doubt === next.doubt
    ? !!kept.loggedAt && !!next.loggedAt && gapBetween(kept.loggedAt, next.loggedAt) > 0
    : !kept.doubt;

/** The stamps of a log's two ends tell which way it runs. */
const SAMPLED_LINES = 100;

function isNewestFirst(section: Section, lines: Line[]): boolean {
  if (section.command('journalctl')?.args.some((word) => /^(--reverse|-[xekbaq]*r[xekbaqu]*)$/.test(word)))
    return true;
  const ends =
    lines.length > 2 * SAMPLED_LINES
      ? [...lines.slice(0, SAMPLED_LINES), ...lines.slice(-SAMPLED_LINES)]
      : lines;
  return runsBackwards(ends.flatMap(({ text }) => stampOf(text.trimStart()) ?? []));
}

/** A message that a log repeats thousands of times is one event, at its newest line. */
class Events {
  readonly #seen = new Map<string, { event: EventFact; line: Line; host: string | undefined }>();
  #firstNode?: string;
  /** Set once a second node has named itself: the logs of several pods follow each other. */
  #laterNode?: string;

  /** A log that no prompt or prefix places may say which node it was written on. */
  #enter(node: string | undefined): void {
    this.#firstNode ??= node;
    this.#laterNode = node === this.#firstNode ? undefined : node;
  }

  noteAll(events: Said[], message: string, line: Line, host: string | undefined): void {
    const own = events.find(({ type }) => type === 'own-node-named');
    if (own && isUnplaced(host)) this.#enter(own.subject);
    const speaker = isUnplaced(host) ? (this.#laterNode ?? host) : host;
    for (const event of events)
      if (event.type !== 'own-node-named') this.#note(event, message, line, speaker);
  }

  #note(event: Said, message: string, line: Line, host: string | undefined): void {
    const key = `${host} ${event.type} ${event.subject}`;
    const earlier = this.#seen.get(key);
    const count = (earlier?.event.count ?? 0) + 1;
    if (earlier && outweighs(earlier.event, event)) earlier.event.count = count;
    // Only subjects are without number, and they must not crowd out a recovery.
    else if (earlier || !event.subject || this.#seen.size < MOST_EVENTS)
      this.#seen.set(key, { event: { ...event, text: shortened(message), count }, line, host });
  }

  addTo(found: Found): void {
    for (const { event, line, host } of this.#seen.values())
      found.add('event', event, line, isUnplaced(host) ? (this.#firstNode ?? host) : host);
  }
}

const EVENT_SOURCE = /^\S{0,63} ?(?:Warning|Normal) .{0,120}? kubelet, ([\w.-]{1,253}) /;
const EVENT_OBJECT =
  /^(?:\S{1,63} {1,40}){0,3}(?:Warning|Normal) {1,12}\w{1,60} {1,40}(node|pod)\/([\w.-]{1,253}) /;

/** The node or the pod that a row of Kubernetes events is about. */
function reporterIn(message: string): string | undefined {
  const [, kind, name] = EVENT_OBJECT.exec(message) ?? [];
  return EVENT_SOURCE.exec(message)?.[1] ?? (kind === 'pod' ? POD_HOST_PREFIX + name : name);
}

/** kubectl relays what others said, but its own errors are of the host where it was typed: its proxy, its clock. */
const isKubectlsOwn = (message: string) =>
  /^Unable to connect to the server|couldn't get current server API group list/.test(message);

function addTail(lines: Line[], { host, program, isLog }: Speaker, found: Found): void {
  if (!isLog || !program || !CONTROL_PLANE.test(program)) return;
  const fatal = lines.filter(({ text }) => FATAL.test(text.slice(0, LONGEST_QUOTE)));
  const last = (fatal.length > 0 ? fatal : lines).slice(-TAIL_LINES);
  const messages = last.map(({ text }) => shortened(logLineOf(text)?.message ?? text));
  if (last.length > 0) found.add('logTail', { program, lines: messages }, last, host);
}

/** `journalctl` shows its own host's log, so the prefix names a host whose prompt does not. */
function nameOwnHost(section: Section, hosts: Set<string>, found: Found): void {
  const [hostname, other] = hosts;
  if (!section.host && hostname && !other && section.command('journalctl', 'systemctl'))
    found.add('host', { hostname });
}

export const log: Format = {
  name: 'log',
  read(section, found) {
    const speaker = speakerOf(section);
    const { lines, continued } = messageLines(found.unread.filter(({ text }) => text !== ''));
    const newestFirst = isNewestFirst(section, lines) || undefined;
    if (newestFirst) lines.reverse();
    const dumped = section.raw.includes('==== END logs for container ') || undefined;
    const isOutput = section.commands.length > 0 || /\.log(\.\d+)?$|^\/var\/log\//.test(section.path ?? '');
    const events = new Events();
    const hosts = new Set<string>();
    const logged: Line[] = [];
    const isPodLog = speaker.isLog && !!speaker.host?.startsWith(POD_HOST_PREFIX);
    for (const line of lines) {
      const text = line.text.trimStart();
      const parsed = logLineOf(text);
      const { program = speaker.program, message = text } = parsed ?? {};
      const host = parsed?.host?.startsWith('localhost') ? undefined : parsed?.host;
      if (parsed) logged.push(line);
      if (host) hosts.add(host);
      const said = eventsIn(message, program);
      if (said.length === 0) continue;
      const from = host ?? reporterIn(message) ?? (isKubectlsOwn(message) ? section.host : speaker.host);
      const how = {
        // A container's clock is on UTC, unless someone gave it a zone.
        loggedAt: stampOf(text, isPodLog ? 'Z' : ''),
        newestFirst,
        dumped,
        doubt: parsed || isOutput ? undefined : ('prose' as const),
      };
      events.noteAll(
        said.map((event) => ({ ...event, ...how })),
        message,
        line,
        from,
      );
    }
    events.addTo(found);
    addTail(speaker.isLog && section.promptless ? logged : lines, speaker, found);
    nameOwnHost(section, hosts, found);
    if (logged.length > 0) found.use(logged.concat(continued));
  },
};
