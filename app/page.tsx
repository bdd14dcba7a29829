import { redirect } from 'next/navigation';
import { engine } from '@/app/_server/engine';
import { requireLogin } from '@/app/_server/login';
import { pagePath } from '@/components/api/queries';
import { StartPage } from '@/components/start/start-page';

export default async function Home() {
  await requireLogin();
  const clusters = await engine().clusters();
  const current = clusters.find((cluster) => cluster.current);
  if (current) redirect(pagePath('clusters', current.name));
  return <StartPage clusters={clusters} />;
}
