'use client';

import { useEffect, useRef, useState } from 'react';

const NOTICE_MS = 2500;

/** Copies a text. Where it cannot, it selects the element that `shown` is attached to. */
export function useCopy(text: string) {
  const shown = useRef<HTMLElement>(null);
  const [notice, setNotice] = useState<'Copied' | 'Selected' | null>(null);

  useEffect(() => {
    if (!notice) return;
    const timer = setTimeout(() => setNotice(null), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice]);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setNotice('Copied');
    } catch {
      // Browsers keep the clipboard from pages served over plain HTTP.
      shown.current?.closest('details')?.setAttribute('open', '');
      if (shown.current) getSelection()?.selectAllChildren(shown.current);
      setNotice('Selected');
    }
  }

  return { shown, notice, copy: () => void copy() };
}
