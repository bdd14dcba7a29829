import { useCallback, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { useEmphasis } from '../emphasis';
import type { MapProps } from '../map-props';
import { MapToolbar } from '../map-toolbar';
import { arcsOf } from './arcs';
import { Camera } from './camera';
import { layOutField } from './field';
import { Stage } from './stage';
import { useLocating } from '@/components/report/locate';
import { useReport } from '@/components/report/report-context';
import { useSelection } from '@/components/report/view-state';

/** Each report's field follows on from the last. `tidy` puts the machines back in order. */
function useField({ drawn, groupBy }: MapProps) {
  const afresh = () => ({ drawn, groupBy, field: layOutField(drawn, groupBy) });
  const [shown, setShown] = useState(afresh);
  if (shown.drawn !== drawn || shown.groupBy !== groupBy)
    setShown({ drawn, groupBy, field: layOutField(drawn, groupBy, shown.field) });
  return { field: shown.field, tidy: () => setShown(afresh()) };
}

/** Groups of squares, which open on zoom to named tiles and then to cards. */
export function LargeMap(props: MapProps) {
  const report = useReport();
  const { select } = useSelection();
  const emphasis = useEmphasis();
  const { field, tidy } = useField(props);
  const [camera] = useState(() => new Camera(field));
  const drawn = useMemo(() => arcsOf(report, field, emphasis), [report, field, emphasis]);
  useLayoutEffect(() => camera.show(field), [camera, field]);

  // A machine that was pressed is in sight already, and must stay under the pointer.
  const pressed = useRef<string>(undefined);
  const press = useCallback(
    (name?: string) => {
      pressed.current = name === emphasis.node ? undefined : name;
      if (name) select.node(name);
      else select.nothing();
    },
    [select, emphasis.node],
  );
  useLocating((name) => {
    if (name !== pressed.current) camera.goTo(name);
    pressed.current = undefined;
  });

  return (
    <>
      <Stage camera={camera} drawn={drawn} emphasis={emphasis} stale={props.stale} onPress={press} />
      <MapToolbar
        canvas={{ zoomBy: (factor) => camera.zoomBy(factor), fit: tidy }}
        note={
          drawn.cut
            ? 'Too many links are broken to draw them all.'
            : 'One square is one machine. Zoom in for names, then cards.'
        }
        groupedBy={field.by}
      />
    </>
  );
}
