import { BookOpen } from 'lucide-react';

export function ReadingLink({ title, path }: { title: string; path: string }) {
  return (
    <a
      href={path}
      className="flex items-center gap-2 rounded-lg bg-accent-soft px-3 py-2 font-medium text-accent hover:underline"
    >
      <BookOpen aria-hidden className="size-4 shrink-0" /> {title}
    </a>
  );
}
