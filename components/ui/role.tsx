'use client';

import { createContext, use, type ReactNode } from 'react';
import { Notice } from './notice';

/** Only spares a viewer the controls that the server would refuse. */
export const IsViewer = createContext(false);

export function ForOperators({ children }: { children: ReactNode }) {
  return use(IsViewer) ? null : children;
}

/** A form that a viewer may read but not use. `to` ends the sentence that says so. */
export function OperatorsForm({ to, children }: { to: string; children: ReactNode }) {
  if (!use(IsViewer)) return children;
  return (
    <fieldset disabled className="min-w-0 space-y-4">
      <Notice tone="info">You are logged in as a viewer. Only an operator can {to}.</Notice>
      {children}
    </fieldset>
  );
}
