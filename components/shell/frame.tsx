export const PAGE = 'flex min-h-dvh flex-col lg:h-dvh';

export const BAR = 'flex min-h-13 shrink-0 flex-wrap items-center gap-x-4 border-b px-5';

export function Wordmark() {
  return (
    <span className="flex items-center gap-1.5 text-base font-semibold tracking-tight">
      <svg aria-hidden viewBox="4 0 16 24" className="h-5 fill-accent">
        <path d="M11 1h2v8h-2zM8 9h8l2 4-6 10-6-10z" />
      </svg>
      Plumbline
    </span>
  );
}
