import { engine } from './engine';
import { serverHandle } from '@/lib/server/handle';
import type { User } from '@/lib/server/login/session';
import type { AuditAction } from '@/lib/store/audit-store';

/** Notes who did what, and passes on the answer. The deed is done by now, so a full disk leaves it to the log. */
export async function recorded(
  response: Response,
  by: User,
  action: AuditAction,
  subject: string,
): Promise<Response> {
  const { log } = serverHandle();
  const entry = { user: by.name, action, subject };
  log.info(entry, 'Audit');
  await engine()
    .audit.add(entry)
    .catch((err: unknown) => log.error({ err }, 'An audit entry could not be stored'));
  return response;
}
