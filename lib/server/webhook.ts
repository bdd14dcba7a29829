import { setTimeout as sleep } from 'node:timers/promises';
import { causeOf } from './errors';
import { log } from './log';
import { webUrl, type WebhookSettings } from '@/lib/config/team-settings';
import { decodeText } from '@/lib/parse/text';
import { request } from '@/lib/sources/http';
import { readNamedFile } from '@/lib/sources/local-file';
import { count } from '@/lib/util/words';

/** About a quarter of an hour in all. */
const WAITS_SECONDS = [1, 5, 15, 60, 240, 600];
const MOST_WAITING = 100;

const mayPass = (status: number) => status >= 500 || status === 408 || status === 429;

/** The file is read for each message, so it may change. Its content is a secret, which no error quotes. */
export async function webhookUrl({ url, urlFile = '' }: WebhookSettings): Promise<string> {
  if (url) return url;
  const written = decodeText(await readNamedFile("webhook's urlFile", urlFile)).trim();
  if (webUrl.safeParse(written).success) return written;
  throw new Error(`The webhook's urlFile ${urlFile} must hold an http or https URL, and nothing else.`);
}

/** Posts messages in order, each until it is taken or refused. */
export class Webhook {
  #last = Promise.resolve();
  #waiting = 0;

  constructor(private readonly settings: WebhookSettings) {}

  send(message: object): void {
    if (this.#waiting >= MOST_WAITING)
      return log.error('A webhook message was dropped: too many are waiting');
    this.#waiting++;
    this.#last = this.#last.then(() => this.#deliver(JSON.stringify(message))).finally(() => this.#waiting--);
  }

  close(): void {
    if (this.#waiting > 0) log.warn(`Stopping with ${count(this.#waiting, 'webhook message')} not delivered`);
  }

  async #deliver(body: string): Promise<void> {
    for (const seconds of [...WAITS_SECONDS, undefined]) {
      const status = await this.#post(body).catch(causeOf);
      if (typeof status === 'number' && status < 300) return;
      const cause = typeof status === 'number' ? `it answered with HTTP ${status}` : status;
      if (seconds === undefined || (typeof status === 'number' && !mayPass(status)))
        return log.error(`A webhook message was given up: ${cause}`);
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
