'use client';

import { Plus } from 'lucide-react';
import { Dialog, Tabs } from 'radix-ui';
import { AddedList } from './added-list';
import { CollectOptions } from './collect-options';
import { TABS, useDestination, useEvidenceTab, type Tab } from './destination';
import { EvidenceForm } from './evidence-form';
import { ExpectedHosts } from './expected-hosts';
import { usePasted, type Pasted } from './use-draft';
import { Button } from '@/components/ui/button';
import { ForOperators, OperatorsForm } from '@/components/ui/role';
import { WorkDialog } from '@/components/ui/work-dialog';

const TITLES: Record<Tab, string> = {
  paste: 'Paste or drop',
  collect: 'Collect from hosts',
  expected: 'Expected hosts',
  added: 'Added so far',
};

/** Every tab stays mounted, so a look at another one loses no paste and no token. */
function Panel({ tab, children }: { tab: Tab; children: React.ReactNode }) {
  return (
    <Tabs.Content
      forceMount
      value={tab}
      tabIndex={-1}
      className="space-y-4 overflow-y-auto p-5 text-[13px] outline-none data-[state=inactive]:hidden"
    >
      <OperatorsForm to="add or remove evidence">{children}</OperatorsForm>
    </Tabs.Content>
  );
}

interface Props {
  tab: Tab;
  onTab: (tab: Tab | null) => void;
  evidence: Pasted;
  inventory: Pasted;
}

function Contents({ tab, onTab, evidence, inventory }: Props) {
  const { cluster } = useDestination();
  const tabs = TABS.filter((name) => cluster || name === 'paste' || name === 'collect');
  return (
    <Tabs.Root
      value={tabs.includes(tab) ? tab : 'paste'}
      onValueChange={(value) => onTab(tabs.find((name) => name === value) ?? null)}
      className="flex min-h-0 flex-col"
    >
      <Tabs.List className="flex shrink-0 overflow-x-auto border-b px-2">
        {tabs.map((name) => (
          <Tabs.Trigger
            key={name}
            value={name}
            className="border-b-2 border-transparent px-3 py-2 font-medium whitespace-nowrap text-muted -outline-offset-4 hover:text-ink aria-selected:border-ink aria-selected:text-ink"
          >
            {TITLES[name]}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      <Panel tab="paste">
        <EvidenceForm kept={evidence} onAdded={() => onTab(null)} />
      </Panel>
      <Panel tab="collect">
        <CollectOptions />
      </Panel>
      {cluster && (
        <>
          <Panel tab="expected">
            <ExpectedHosts cluster={cluster.name} pasted={inventory} />
          </Panel>
          <Panel tab="added">
            <AddedList cluster={cluster.name} />
          </Panel>
        </>
      )}
    </Tabs.Root>
  );
}

export function AddEvidence() {
  const [tab, setTab] = useEvidenceTab();
  // Kept out here, so that closing the dialog loses no draft.
  const drafts = { evidence: usePasted(), inventory: usePasted() };
  return (
    <Dialog.Root open={tab !== null} onOpenChange={(open) => void setTab(open ? 'paste' : null)}>
      <ForOperators>
        <Dialog.Trigger asChild>
          <Button primary>
            <Plus /> Add evidence
          </Button>
        </Dialog.Trigger>
      </ForOperators>
      <WorkDialog width="max-w-3xl">
        <Dialog.Title className="px-5 pt-4 pb-1 text-base font-semibold">Add evidence</Dialog.Title>
        <Contents tab={tab ?? 'paste'} onTab={(chosen) => void setTab(chosen)} {...drafts} />
      </WorkDialog>
    </Dialog.Root>
  );
}
