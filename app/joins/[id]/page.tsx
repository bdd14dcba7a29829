import { requireLogin } from '@/app/_server/login';
import { JoinPage } from '@/components/join/join-page';

export const metadata = { title: 'Join' };

export default async function Join({ params }: { params: Promise<{ id: string }> }) {
  await requireLogin();
  return <JoinPage id={decodeURIComponent((await params).id)} />;
}
