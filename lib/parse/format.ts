import type { Observation, Origin, SourceProblem } from '@/lib/evidence/evidence';
import { isHostKind, type FactKind, type FactTypes } from '@/lib/evidence/facts';
import { extend } from '@/lib/util/collections';
import type { Line, Section } from './transcript/section';

/**
 * A reader for one kind of output or file. It is offered every section, with or without a command, so it
 * goes by the shape of the lines, and takes the command or path as a hint. One that throws costs only its own facts.
 */
export interface Format {
  /** As the user is told: "ip addr", "kubectl get nodes". */
  name: string;
  read(section: Section, found: Found): void;
}

type Where = Pick<Origin, 'source' | 'locator' | 'time'>;

interface Group {
  kind: FactKind;
  host: string | undefined;
  facts: unknown[];
}

/** Output that was cut, or that is an error message in place of a listing. */
const INCOMPLETE =
  /^\s*[[(<]?(?:\.{3,}|…|snip)[\])>]?$|command not found|: not found$|not (?:currently )?installed|permission denied|operation not permitted|^error\b/i;

const linesOf = (at: Line | readonly Line[]): readonly Line[] => ('number' in at ? [at] : at);

/** Collects what the formats read from one section, and which of its lines they understood. */
export class Found {
  readonly problems: SourceProblem[] = [];
  /** Counts everything reported, so that the caller can tell which formats took part. */
  reports = 0;
  /** Every line is used, so no other format need look. */
  isDone = false;
  readonly #used = new Set<number>();
  readonly #usedRanges: [number, number][] = [];
  readonly #groups = new Map<string, Group>();
  readonly #wholes: { kind: FactKind; scope?: string }[] = [];
  readonly #ready: Observation[] = [];
  #unread?: Line[];
  #stale = true;

  constructor(
    private readonly section: Section,
    readonly where: Where,
  ) {}

  /** The lines that no earlier format has used, empty ones included. */
  get unread(): Line[] {
    if (this.isDone) return [];
    const isUsed = ({ number }: Line) =>
      this.#used.has(number) || this.#usedRanges.some(([from, to]) => from <= number && number <= to);
    if (this.#stale) this.#unread = (this.#unread ?? this.section.lines).filter((line) => !isUsed(line));
    this.#stale = false;
    return this.#unread ?? [];
  }

  /** A fact, and the lines that state it, if any. `host` overrides the section's, as a log prefix does. */
  add<K extends FactKind>(
    kind: K,
    fact: FactTypes[K],
    at: Line | readonly Line[] = [],
    host = this.section.host,
  ): void {
    const lines = linesOf(at);
    this.use(lines);
    if (isHostKind(kind) && this.section.contained && host === this.section.host) return;
    const owner = isHostKind(kind) ? host : undefined;
    const key = `${kind} ${owner}`;
    const group = this.#groups.get(key) ?? { kind, host: owner, facts: [] };
    group.facts.push(extend(fact, { line: lines[0]?.number ?? this.section.line }));
    this.#groups.set(key, group);
  }

  /**
   * The command lists everything of this kind (within a namespace or a folder), so absence proves something.
   * It is ignored when the output was filtered, cut or refused, or when a command with no prompt shows none.
   */
  whole(kind: FactKind, scope?: string): void {
    const { filtered, contained, lines } = this.section;
    if (this.section.refused) return;
    if (filtered || (contained && isHostKind(kind)) || lines.some(({ text }) => INCOMPLETE.test(text)))
      return;
    this.#wholes.push({ kind, scope });
    this.reports++;
  }

  /** Lines that were understood and give no fact: headers, comments, fields that do not matter. */
  use(at: Line | readonly Line[]): void {
    for (const { number } of linesOf(at)) this.#used.add(number);
    this.#stale = true;
    this.reports++;
  }

  /** For a reader of `section.raw`: finished observations, and the lines that they came from. */
  addObservations(observations: Observation[], lines: [from: number, to: number][] | 'all'): void {
    this.#ready.push(...observations);
    if (lines === 'all') this.isDone = true;
    else this.#usedRanges.push(...lines);
    this.#stale = true;
    this.reports++;
  }

  /** Something of this format that is damaged or ambiguous. Name the cause, and quote no unmasked text. */
  problem(cause: string, at?: Line, hint?: string): void {
    const place = `${this.where.source}, line ${at?.number ?? this.section.line}`;
    this.problems.push({ code: 'malformed', message: `${place}: ${cause}.`, hint });
    this.reports++;
  }

  observations(): Observation[] {
    const originFor = (host: string | undefined) => extend(this.where, host ? { host } : {});
    const listed = [...this.#groups.values()].map(({ kind, host, facts }) => ({
      kind,
      origin: originFor(host),
      whole: false,
      facts,
    }));
    // An answer that is not understood may be an error in another language, and is no empty listing.
    const isObscure = () => {
      const [first] = this.unread;
      return first?.number === this.section.firstLine && first.text !== '' && this.#used.size === 0;
    };
    const answered = ({ kind }: { kind: FactKind }) =>
      !(this.section.promptless || isObscure()) || listed.some((seen) => seen.kind === kind);
    const wholes = this.#wholes.filter(answered).map(({ kind, scope }) => ({
      kind,
      origin: extend(originFor(isHostKind(kind) ? this.section.host : undefined), {
        line: this.section.line,
      }),
      whole: true,
      scope,
      facts: [],
    }));
    // The map cannot say in its type that each kind holds its own facts.
    return [...this.#ready, ...(listed as Observation[]), ...(wholes as Observation[])];
  }
}
