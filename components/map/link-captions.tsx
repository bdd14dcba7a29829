import clsx from 'clsx';
import { linksIn, type DrawnLink, type DrawnLinks } from './drawn-links';
import { bottomOf, type Box, type Frame } from './grid';
import { placed } from './placed';
import { useReport } from '@/components/report/report-context';
import { groupBy } from '@/lib/util/collections';
import { count } from '@/lib/util/words';

const HEIGHT = 20;

export function Pill({ broken, text }: { broken: boolean; text: string }) {
  return (
    <p
      title={text}
      className={clsx(
        'truncate rounded-full px-2.5 text-[11px] leading-5 font-semibold',
        broken ? 'bg-error-soft text-error' : 'bg-accent-soft text-accent',
      )}
    >
      {text}
    </p>
  );
}

/** Says below a card why its links are broken. */
export function BreakCaption({ box, links }: { box: Box; links: DrawnLink[] }) {
  const { name } = box.node;
  const effect = useReport()
    .findings.flatMap((finding) => finding.links)
    .find(({ state, nodes }) => state === 'broken' && nodes.includes(name));
  const broken = links.filter(
    ({ reason, from, to }) => reason === effect?.reason && [from, to].includes(name),
  );
  if (!effect || broken.length === 0) return null;
  const rect = {
    x: box.x - box.gap.x / 2,
    y: bottomOf(box) + 18,
    width: box.width + box.gap.x,
    height: HEIGHT,
  };
  return (
    <div style={placed(rect, 1)} className="flex justify-center px-0.5">
      <Pill
        broken
        text={broken.length > 1 ? `${count(broken.length, 'link')}: ${effect.reason}` : effect.reason}
      />
    </div>
  );
}

export const bundleInWords = (state: DrawnLink['state'], links: number, cut: boolean): string =>
  `${cut ? 'at least ' : ''}${count(links, 'link')} ${state === 'agrees' ? 'agree' : state}`;

/** Says how many links the lines that end at a group stand for. */
export function BundleCaption({ frame, scale, drawn }: { frame: Frame; scale: number; drawn: DrawnLinks }) {
  const byState = groupBy(drawn.bundles, (bundle) => (bundle.frame === frame ? bundle.state : null));
  const rect = { ...frame, y: frame.y - (HEIGHT * scale) / 2, height: HEIGHT * scale };
  return (
    <div style={placed(rect, scale)} className="flex justify-center gap-1">
      {[...byState].map(([state, bundles]) => (
        <Pill
          key={state}
          broken={state === 'broken'}
          text={bundleInWords(state, linksIn(bundles), drawn.cut)}
        />
      ))}
    </div>
  );
}
