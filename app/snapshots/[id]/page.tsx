import { requireLogin } from '@/app/_server/login';
import { CHECK_TITLES } from '@/app/check-titles';
import { DestinationProvider } from '@/components/evidence/destination';
import { SnapshotDashboard } from '@/components/shell/stored-dashboards';

export default async function Snapshot({ params }: { params: Promise<{ id: string }> }) {
  await requireLogin();
  const id = decodeURIComponent((await params).id);
  return (
    <DestinationProvider value={{ snapshot: id }}>
      <SnapshotDashboard id={id} checks={CHECK_TITLES} />
    </DestinationProvider>
  );
}
