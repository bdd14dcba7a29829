import type { UploadToken } from './api-types';
import { log } from './log';
import type { AuditAction } from '@/lib/store/audit-store';
import type { Store } from '@/lib/store/store';

/** Notes what a token did. The deed is done by now, so a full disk leaves it to the log. */
export async function noteDeed(store: Store, token: UploadToken, action: AuditAction, subject: string) {
  const entry = { user: `${token.agent ? 'agent' : 'upload'} token ${token.id}`, action, subject };
  log.info(entry, 'Audit');
  await store.audit
    .add(entry)
    .catch((err: unknown) => log.error({ err }, 'An audit entry could not be stored'));
}
