import { requireLogin } from '@/app/_server/login';
import { CHECK_TITLES } from '@/app/check-titles';
import { ExampleDashboard } from '@/components/shell/stored-dashboards';

export default async function Example({ params }: { params: Promise<{ name: string }> }) {
  await requireLogin();
  return <ExampleDashboard name={decodeURIComponent((await params).name)} checks={CHECK_TITLES} />;
}
