import { requireLogin } from '@/app/_server/login';
import { NewJoinPage } from '@/components/join/new-join-page';

export const metadata = { title: 'Add a node' };

export default async function NewJoin({ params }: { params: Promise<{ name: string }> }) {
  await requireLogin();
  return <NewJoinPage cluster={decodeURIComponent((await params).name)} />;
}
