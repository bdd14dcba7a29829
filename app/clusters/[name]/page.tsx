import { requireLogin } from '@/app/_server/login';
import { CHECK_TITLES } from '@/app/check-titles';
import { LiveDashboard } from '@/components/shell/live-dashboard';

export default async function Cluster({ params }: { params: Promise<{ name: string }> }) {
  await requireLogin();
  // Unlike a route handler, a page gets its parameters still encoded.
  const name = decodeURIComponent((await params).name);
  return <LiveDashboard name={name} checks={CHECK_TITLES} />;
}
