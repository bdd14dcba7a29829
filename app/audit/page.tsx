import { engine } from '@/app/_server/engine';
import { requireLogin } from '@/app/_server/login';
import { AuditQuery } from '@/app/_server/schemas';
import { AuditList } from '@/components/audit/audit-list';
import { TextPage } from '@/components/shell/top-bar';

export const metadata = { title: 'Audit list' };

export default async function Audit({ searchParams }: { searchParams: Promise<unknown> }) {
  const { name, role } = await requireLogin();
  const page = await engine().audit.page(AuditQuery.safeParse(await searchParams).data?.before);
  return (
    <TextPage>
      <header className="space-y-1">
        <h1 className="text-2xl font-semibold tracking-tight">Audit list</h1>
        <p className="text-[15px] wrap-anywhere text-muted">
          Who shared, muted, deleted or made a token. You are logged in as {name}, with the {role} role.
        </p>
      </header>
      <AuditList {...page} />
    </TextPage>
  );
}
