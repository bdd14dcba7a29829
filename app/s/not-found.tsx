import { Unlink } from 'lucide-react';
import { Placeholder } from '@/components/ui/notice';

/** The same for every dead link, so that it does not tell which ones once worked. */
export default function DeadLink() {
  return (
    <main className="flex min-h-dvh bg-ground">
      <Placeholder icon={<Unlink />} title="Not found">
        <p>This link is incomplete, has expired or was revoked. Ask its sender for a new one.</p>
      </Placeholder>
    </main>
  );
}
