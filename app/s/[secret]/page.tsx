import { notFound } from 'next/navigation';
import { engine } from '@/app/_server/engine';
import { SharedDashboard } from '@/components/share/shared-dashboard';

export default async function SharedPage({ params }: { params: Promise<{ secret: string }> }) {
  const shared = await engine().sharedReport((await params).secret);
  if (!shared) notFound();
  return <SharedDashboard {...shared} />;
}
