import { engine } from '@/app/_server/engine';
import { requireLogin } from '@/app/_server/login';
import { StartPage } from '@/components/start/start-page';

export const metadata = { title: 'Open' };

export default async function Start() {
  await requireLogin();
  return <StartPage clusters={await engine().clusters()} />;
}
