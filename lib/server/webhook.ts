import { setTimeout as sleep } from 'node:timers/promises';
import { causeOf } from './errors';
import { log } from './log';
import { webUrl, type WebhookSettings } from '@/lib/config/team-settings';
import { decodeText } from '@/lib/parse/text';
import { request } from '@/lib/sources/http';
import { readNamedFile } from '@/lib/sources/local-file';
import type { AlertStore, WaitingMessage } from '@/lib/store/alert-store';
import { newId } from '@/lib/store/rows';

/** The last is repeated for as long as it takes. */
const WAITS_SECONDS = [1, 5, 15, 60];

/** These refuse the message itself, which would hold up all later ones for good. */
const NEVER_TAKEN = [400, 413, 422];

const notKept = (error: unknown) =>
  log.error(`The webhook's messages could not be stored: ${causeOf(error)}`);

/** The file is read for each message, so it may change. Its content is a secret, which no error quotes. */
export async function webhookUrl({ url, urlFile = '' }: WebhookSettings): Promise<string> {
  if (url) return url;
  const written = decodeText(await readNamedFile("webhook's urlFile", urlFile)).trim();
  if (webUrl.safeParse(written).success) return written;
  throw new Error(`The webhook's urlFile ${urlFile} must hold an http or https URL, and nothing else.`);
}

/** Posts messages in order. Each waits in the database until it is taken. */
export class Webhook {
  /** Also held here, so that they go out when the disk is full. */
  readonly #waiting: WaitingMessage[] = [];
  readonly #loaded: Promise<unknown>;
  #isSending = false;

  constructor(
    private readonly settings: WebhookSettings,
    private readonly store: AlertStore,
  ) {
    this.#loaded = store.waiting().then((left) => this.#take(left), notKept);
  }

  get waiting(): number {
    return this.#waiting.length;
  }

  async send(message: object): Promise<void> {
    await this.#loaded;
    const waiting = { id: newId(), body: JSON.stringify(message) };
    await this.store.enqueue(waiting).catch(notKept);
    this.#take([waiting]);
  }

  #take(messages: WaitingMessage[]): void {
    for (const message of messages) this.#waiting.push(message);
    if (!this.#isSending) void this.#sendAll();
  }

  async #sendAll(): Promise<void> {
    this.#isSending = true;
    for (let next = this.#waiting[0]; next; next = this.#waiting[0]) {
      await this.#deliver(next.body);
      await this.store.delivered(next.id).catch(notKept);
      this.#waiting.shift();
    }
    this.#isSending = false;
  }

  async #deliver(body: string): Promise<void> {
    for (let attempt = 0; ; attempt++) {
      const status = await this.#post(body).catch(causeOf);
      if (typeof status === 'number' && status < 300) return;
      const cause = typeof status === 'number' ? `it answered with HTTP ${status}` : status;
      if (NEVER_TAKEN.some((code) => code === status))
        return log.error(`A webhook message was refused: ${cause}`);
      const seconds = WAITS_SECONDS[Math.min(attempt, WAITS_SECONDS.length - 1)] ?? 0;
      log.warn(`A webhook message will be sent again in ${seconds} s: ${cause}`);
      await sleep(seconds * 1000);
    }
  }

  async #post(body: string): Promise<number> {
    const target = await webhookUrl(this.settings);
    const headers = { 'content-type': 'application/json', 'user-agent': 'plumbline' };
    return (await request(target, { method: 'POST', headers, body, timeoutMs: 10_000, maxBytes: 2 ** 20 }))
      .status;
  }
}
