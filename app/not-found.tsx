import { SearchX } from 'lucide-react';
import Link from 'next/link';
import { TextPage } from '@/components/shell/top-bar';
import { Placeholder } from '@/components/ui/notice';

export default function NotFound() {
  return (
    <TextPage>
      <Placeholder icon={<SearchX />} title="Not found">
        <p>There is no page at this address.</p>
        <Link href="/start" prefetch={false} className="text-link">
          See what can be opened
        </Link>
      </Placeholder>
    </TextPage>
  );
}
