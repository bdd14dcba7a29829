'use client';

import { ListFilter } from 'lucide-react';
import { useProblemsOnly } from '@/components/report/view-state';
import { Button } from '@/components/ui/button';

export function ProblemsToggle() {
  const [problemsOnly, setProblemsOnly] = useProblemsOnly();
  return (
    <Button aria-pressed={problemsOnly} onClick={() => void setProblemsOnly(!problemsOnly)}>
      <ListFilter />
      Problems only
    </Button>
  );
}
