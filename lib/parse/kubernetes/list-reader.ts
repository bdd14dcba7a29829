import {
  Batch,
  isClosedYaml,
  isWholeList,
  itemTypeOf,
  list,
  nameAsPrinted,
  notValid,
  YAML_CUT_SHORT,
} from './batch';
import type { Envelope, Listed } from './batch';
import type { ListSyntax } from './list-syntax';
import { isRecord } from './values';
import { CUT_SHORT } from '@/lib/parse/documents';
import { MAX_FILE_BYTES, MAX_OBJECT_BYTES } from '@/lib/parse/limits';
import { newlinesIn } from '@/lib/parse/transcript/host-report';
import { parseYaml } from '@/lib/parse/yaml';
import { formatBytes } from '@/lib/util/words';

/** More than a list's own fields take, or the space between two of its items. */
export const LOOKAHEAD = 8192;

const TOO_MANY_UNTYPED = `names the kind of its objects only after more than ${formatBytes(MAX_FILE_BYTES)} of them, so the rest are missing`;

/** Reads a list item by item as its text comes, and keeps only facts. A damaged item spoils no other. */
export class ListReader {
  /** The line that the text not yet taken starts on. */
  line: number;
  /** Set once the list has ended. */
  listed?: Listed;
  #envelope: Envelope;
  #batch?: Batch;
  /** Items that name no kind, in a list that names its own only after them. */
  readonly #waiting: { source: string; line: number }[] = [];
  #waitingLength = 0;
  /** No comma is due before the next item. */
  #isFirst = true;
  #isLost = false;
  #damage?: string;

  constructor(
    private readonly syntax: ListSyntax,
    private readonly firstLine: number,
  ) {
    this.line = firstLine + newlinesIn(syntax.head);
    this.#envelope = list.safeParse(parseYaml(syntax.head + syntax.closing).document).data ?? {};
  }

  /** Gives back what it did not take: the start of an item, to be offered again with more, or what follows the list. */
  take(text: string, isLast: boolean): string {
    let at = 0;
    while (!this.listed && (isLast || text.length - at > LOOKAHEAD)) {
      const end = this.#isLost ? this.#resume(text, at, isLast) : this.#step(text, at, isLast);
      if (end === undefined) break;
      this.line += newlinesIn(text.slice(at, end));
      at = end;
    }
    return text.slice(at);
  }

  #step(text: string, at: number, isLast: boolean): number | undefined {
    const { syntax } = this;
    const start = syntax.nextItem(text, at, this.#isFirst);
    if (start === 'end') return at + this.#close(text.slice(at, at + LOOKAHEAD));
    const gap =
      start === undefined ? /^[\s,]*/.exec(text.slice(at, at + LOOKAHEAD))?.[0] : text.slice(at, start);
    const line = this.line + newlinesIn(gap ?? '');
    if (start === undefined)
      return this.#lose(at, at + (gap?.length ?? 0) < text.length ? `line ${line}` : CUT_SHORT);
    const end = syntax.endOfItem(text, start);
    const isOpen = !isLast && text.length - end < LOOKAHEAD;
    if (isOpen && end - start <= MAX_OBJECT_BYTES) return undefined;
    const source = text.slice(start, end);
    const { document, error } = syntax.parseItem(source, line);
    if (isOpen && (!error || error === CUT_SHORT))
      this.#damage ??= `holds an object larger than ${formatBytes(MAX_OBJECT_BYTES)} on line ${line}`;
    if (isOpen || error) return this.#lose(start + 1, error ?? '');
    this.#isFirst = false;
    if (!this.#mayBeCut(text, end)) this.#add(document, source, line);
    return end;
  }

  /** The last item of YAML that nothing closes may have lost fields, and would deny them. */
  #mayBeCut(text: string, end: number): boolean {
    const { syntax } = this;
    if (syntax.format === 'JSON' || syntax.nextItem(text, end, false) !== 'end') return false;
    return !isClosedYaml(syntax.frame(text.slice(end, end + LOOKAHEAD), 1).document);
  }

  #lose(at: number, error: string): number {
    this.#damage ??= notValid(this.syntax.format, error);
    this.#isLost = true;
    return at;
  }

  #resume(text: string, at: number, isLast: boolean): number {
    const { resumption } = this.syntax;
    resumption.lastIndex = at;
    if (!resumption.test(text) && !isLast) return text.length - LOOKAHEAD;
    const next = resumption.lastIndex || text.length;
    if (!isLast && text.length - next <= LOOKAHEAD && next - 1 > at) return next - 1;
    this.#isLost = false;
    this.#isFirst = true;
    if (this.syntax.nextItem(text, next, true) === undefined) this.#close('');
    return next;
  }

  #add(item: unknown, source: string, line: number): void {
    const isUntyped = !this.#envelope.kind && isRecord(item) && item.kind === undefined;
    if (this.#batch || !(isUntyped || this.#waiting.length > 0)) return this.#reduce(item, source, line);
    this.#waitingLength += source.length;
    if (this.#waitingLength > MAX_FILE_BYTES) this.#damage ??= TOO_MANY_UNTYPED;
    else this.#waiting.push({ source, line });
  }

  #reduce(item: unknown, source: string, line: number): void {
    const name = nameAsPrinted(item, this.syntax.format);
    const at = name === undefined ? -1 : source.indexOf(name);
    this.#batch ??= new Batch(itemTypeOf(this.#envelope));
    this.#batch.add(item, at < 0 ? this.firstLine : line + newlinesIn(source.slice(0, at)));
  }

  #close(after: string): number {
    const { syntax } = this;
    const { document, error, length } = syntax.frame(after, this.line - newlinesIn(syntax.head));
    this.#envelope = list.safeParse(document).data ?? this.#envelope;
    if (error) this.#damage ??= notValid(syntax.format, error);
    if (syntax.format === 'YAML' && !isClosedYaml(document)) this.#damage ??= YAML_CUT_SHORT;
    for (const { source, line } of this.#waiting.splice(0))
      this.#reduce(syntax.parseItem(source, line).document, source, line);
    const [batch, damage] = [this.#batch, this.#damage];
    this.listed = { batch, whole: !damage && isWholeList(this.#envelope), scope: batch?.scope, damage };
    return length;
  }
}
