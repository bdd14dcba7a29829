'use client';

import { Bug } from 'lucide-react';
import { TextPage } from '@/components/shell/top-bar';
import { Button } from '@/components/ui/button';
import { Placeholder } from '@/components/ui/notice';

export default function ErrorPage({ error }: { error: Error & { digest?: string } }) {
  return (
    <TextPage>
      <Placeholder icon={<Bug />} title="Plumbline could not draw this page">
        <p role="alert" className="wrap-anywhere">
          {error.digest ? `The server’s log has the cause, under ${error.digest}.` : error.message}
        </p>
        <p>
          This says nothing about the cluster. <code>plumbline diagnose</code> prints the same findings.
        </p>
        <Button onClick={() => location.reload()}>Reload</Button>
      </Placeholder>
    </TextPage>
  );
}
