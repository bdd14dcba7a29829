import type { Listed } from './kubernetes/batch';
import { ListReader, LOOKAHEAD } from './kubernetes/list-reader';
import { listIn } from './kubernetes/list-syntax';
import { newlinesIn } from './transcript/host-report';

/** A stretch of a long text, and the lists that followed it. */
export interface Passage {
  text: string;
  firstLine: number;
  lists: Listed[];
}

/** Stands where the lists stood, so that they come under the command that printed them. */
const PLACEHOLDER = '{"apiVersion": "v1", "items": []}\n';

/** Takes the lists out of a text as it comes, and reduces them. Only what lies between them is kept as text. */
export class TextStream {
  readonly #passages: Passage[] = [];
  #pending = '';
  readonly #between: string[] = [];
  #kept = 0;
  #firstLine = 1;
  #list?: ListReader;

  /** How much text it holds. */
  get length(): number {
    return this.#kept + this.#pending.length;
  }

  push(text: string, isLast = false): void {
    this.#pending += text;
    while (this.#list ? this.#readList(this.#list, isLast) : this.#findList(isLast));
  }

  /** Text that broke off is left out, since a table that lost its end would pass for a whole one. */
  end(isIntact: boolean): Passage[] {
    this.push('', true);
    if (isIntact)
      this.#passages.push({ text: this.#between.join(''), firstLine: this.#firstLine, lists: [] });
    return this.#passages;
  }

  #keep(length: number): void {
    this.#between.push(this.#pending.slice(0, length));
    this.#pending = this.#pending.slice(length);
    this.#kept += length;
  }

  #findList(isLast: boolean): boolean {
    const found = listIn(this.#pending);
    if (!found) {
      this.#keep(Math.max(0, this.#pending.length - (isLast ? 0 : LOOKAHEAD)));
      return false;
    }
    this.#keep(found.start);
    this.#pending = this.#pending.slice(found.syntax.head.length);
    const text = this.#between.splice(0).join('');
    // A copy, since a slice would keep the whole of what it was cut from.
    if (this.#passages.length === 0 || /\S/.test(text))
      this.#passages.push({
        text: structuredClone(text + PLACEHOLDER),
        firstLine: this.#firstLine,
        lists: [],
      });
    this.#list = new ListReader(found.syntax, this.#firstLine + newlinesIn(text));
    return true;
  }

  #readList(list: ListReader, isLast: boolean): boolean {
    this.#pending = list.take(this.#pending, isLast);
    if (!list.listed) return false;
    this.#passages.at(-1)?.lists.push(list.listed);
    this.#firstLine = list.line;
    this.#list = undefined;
    return true;
  }
}
