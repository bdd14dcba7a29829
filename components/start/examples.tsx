'use client';

import { useQuery } from '@tanstack/react-query';
import Link from 'next/link';
import { examplesQuery, pagePath } from '@/components/api/queries';
import { Notice } from '@/components/ui/notice';

export function Examples() {
  const { data: examples, error } = useQuery(examplesQuery);
  if (error) return <Notice tone="error">{error.message}</Notice>;
  if (!examples) return <p className="text-muted">Loading…</p>;
  return (
    <ul aria-label="Examples" className="grid gap-2.5 sm:grid-cols-2">
      {examples.map(({ name, title, description }) => (
        <li key={name}>
          <Link
            href={pagePath('examples', name)}
            className="block h-full rounded-lg border p-3 hover:bg-inset"
          >
            <span className="block font-medium">{title}</span>
            <span className="block text-[13px] text-muted">{description}</span>
          </Link>
        </li>
      ))}
    </ul>
  );
}
