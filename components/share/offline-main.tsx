import { NuqsAdapter } from 'nuqs/adapters/react';
import { createRoot } from 'react-dom/client';
import { SharedDashboard } from './shared-dashboard';
import type { SharedReport } from '@/lib/server/history-types';

// The offline file's script. lib/server/offline-page.ts writes both elements.
const [data, page] = ['shared-report', 'page'].map((id) => document.getElementById(id));
if (!data || !page) throw new Error('This is not a whole Plumbline file');

createRoot(page).render(
  <NuqsAdapter>
    <SharedDashboard {...(JSON.parse(data.textContent) as SharedReport)} />
  </NuqsAdapter>,
);
