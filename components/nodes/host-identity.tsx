'use client';

import { useMutation } from '@tanstack/react-query';
import { useId, useState } from 'react';
import { nameHost, nameHostIn } from '@/components/api/evidence';
import { pagePath } from '@/components/api/queries';
import { useDestination, useReloadReport } from '@/components/evidence/destination';
import { useReport } from '@/components/report/report-context';
import { useSelection } from '@/components/report/view-state';
import { Button } from '@/components/ui/button';
import { Field, INPUT } from '@/components/ui/field';
import { Notice } from '@/components/ui/notice';
import { ForOperators } from '@/components/ui/role';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import { HOST_NAME, HOST_NAME_RULE } from '@/lib/parse/upload-rules';
import { distinctNodes, type ReportNode } from '@/lib/report/report';
import { list } from '@/lib/util/words';

const MOST_BUTTONS = 6;

function doubtAbout({ name, oneOf, hostEvidence }: ReportNode): string | undefined {
  if (oneOf)
    return `This is not a further machine, but one of ${list(oneOf, MOST_BUTTONS)}. The evidence does not say which.`;
  if (hostEvidence?.guessed)
    return `Some evidence names no host. It was taken for ${name}’s, as no other machine fits.`;
  return name === UNNAMED_HOST ? 'This evidence does not say which host it is from.' : undefined;
}

function useNaming(machine: string) {
  const { cluster, snapshot } = useDestination();
  const { select } = useSelection();
  const reload = useReloadReport();
  return useMutation({
    mutationFn: async (name: string) => {
      if (cluster) {
        await nameHostIn(cluster.name, { machine, name });
        await reload(cluster.name);
        select.node(name);
      } else if (snapshot) {
        const { id } = await nameHost(snapshot, { machine, name });
        // eslint-disable-next-line @next/next/no-location-assign-relative-destination -- the HTML file has this panel, and no Next
        location.assign(`${pagePath('snapshots', id)}?${new URLSearchParams({ node: name })}`);
      }
    },
  });
}

function NameForm({ node }: { node: ReportNode }) {
  const others = distinctNodes(useReport().nodes)
    .map(({ name }) => name)
    .filter((name) => name !== node.name && HOST_NAME.test(name));
  const offered = node.hostEvidence?.guessed ? [node.name] : (node.oneOf ?? []);
  const [typed, setTyped] = useState('');
  const name = typed.trim();
  const isValid = HOST_NAME.test(name);
  const naming = useNaming(node.name);
  const isBusy = naming.isPending || naming.isSuccess;
  const known = useId();
  const failure = name && !isValid ? HOST_NAME_RULE : naming.error?.message;
  return (
    <form
      className="space-y-2"
      onSubmit={(event) => {
        event.preventDefault();
        naming.mutate(name);
      }}
    >
      <div className="flex flex-wrap gap-1.5 empty:hidden">
        {offered.length <= MOST_BUTTONS &&
          offered.map((one) => (
            <Button key={one} disabled={isBusy} onClick={() => naming.mutate(one)}>
              <span className="max-w-64 truncate">It is {one}</span>
            </Button>
          ))}
      </div>
      <div className="flex flex-wrap items-end gap-1.5">
        <Field label={others.length > 0 ? 'Name it, or choose a machine' : 'Name it'}>
          <input
            list={known}
            value={typed}
            spellCheck={false}
            onChange={({ target }) => setTyped(target.value)}
            className={`${INPUT} w-52`}
          />
        </Field>
        <datalist id={known}>
          {(node.oneOf ?? others).map((one) => (
            <option key={one} value={one} />
          ))}
        </datalist>
        <Button type="submit" disabled={!isValid || isBusy}>
          {others.includes(name) ? 'Merge' : 'Set the name'}
        </Button>
      </div>
      {failure && <Notice tone="error">{failure}</Notice>}
    </form>
  );
}

/** Says what is in doubt about whose evidence this is, and lets an operator settle it. */
export function HostIdentity({ node }: { node: ReportNode }) {
  const { cluster, snapshot } = useDestination();
  const doubt = doubtAbout(node);
  const form = node.hostEvidence && (cluster ?? snapshot) && <NameForm node={node} />;
  if (doubt) {
    return (
      <section
        aria-label="Which host"
        className="space-y-2 rounded-lg border border-dashed border-edge p-2.5 text-[13px]"
      >
        <p className="wrap-anywhere">{doubt}</p>
        <ForOperators>{form}</ForOperators>
      </section>
    );
  }
  // A prompt's name need not be the Node's, and a name that was typed here may be wrong.
  if (!form || node.registered || node.hostEvidence?.time) return null;
  return (
    <ForOperators>
      <details className="space-y-2 text-xs">
        <summary className="text-muted hover:text-ink">Rename or merge this host</summary>
        {form}
      </details>
    </ForOperators>
  );
}
