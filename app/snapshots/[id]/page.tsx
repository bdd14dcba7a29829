import { requireLogin } from '@/app/_server/login';
import { CHECK_TITLES } from '@/app/check-titles';
import { SnapshotDashboard } from '@/components/shell/stored-dashboards';

export default async function Snapshot({ params }: { params: Promise<{ id: string }> }) {
  await requireLogin();
  return <SnapshotDashboard id={decodeURIComponent((await params).id)} checks={CHECK_TITLES} />;
}
