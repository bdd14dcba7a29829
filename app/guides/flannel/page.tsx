import { requireLogin } from '@/app/_server/login';
import { FLANNEL_GUIDE, FlannelGuide } from '@/components/guides/flannel-guide';
import { TextPage } from '@/components/shell/top-bar';

export const metadata = { title: FLANNEL_GUIDE.title };

export default async function Guide() {
  await requireLogin();
  return (
    <TextPage>
      <FlannelGuide />
    </TextPage>
  );
}
