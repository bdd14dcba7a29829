import { notFound } from 'next/navigation';
import { requireLogin } from '@/app/_server/login';
import { CheckPage } from '@/components/checks/check-page';
import { TextPage } from '@/components/shell/top-bar';
import { CHECKS } from '@/lib/checks/catalogue';

interface Props {
  params: Promise<{ id: string }>;
}

async function checkOf({ params }: Props) {
  const { id } = await params;
  return CHECKS.find((check) => check.id === id);
}

export const generateMetadata = async (props: Props) => ({ title: (await checkOf(props))?.title });

export default async function Check(props: Props) {
  await requireLogin();
  return (
    <TextPage>
      <CheckPage check={(await checkOf(props)) ?? notFound()} catalogue={CHECKS} />
    </TextPage>
  );
}
