import { useCallback, useEffect, useMemo, useState } from 'react';
import { createPortal } from 'react-dom';
import { linksToDraw, type DrawnLinks } from './drawn-links';
import { toElements } from './elements';
import { useEmphasis } from './emphasis';
import { Faces } from './faces';
import { layOut, type Scene } from './layout';
import { MapCanvas } from './map-canvas';
import { MAP_WINDOW, type MapProps } from './map-props';
import { MapToolbar } from './map-toolbar';
import { useLocating } from '@/components/report/locate';
import { useReport } from '@/components/report/report-context';
import { useSelection } from '@/components/report/view-state';

function useCanvas() {
  const [canvas, setCanvas] = useState<MapCanvas | null>(null);
  const mount = useCallback((container: HTMLDivElement) => {
    const created = new MapCanvas(container);
    setCanvas(created);
    return () => created.destroy();
  }, []);
  return { canvas, mount };
}

function noteOn({ dense }: Scene, { cut }: DrawnLinks): string | null {
  if (cut) return 'Too many links are broken to draw them all. Select a machine for its own.';
  return dense ? 'Links are drawn when broken or selected.' : null;
}

/** Every machine as a card or a tile, with links routed between them. */
export function SmallMap({ drawn, groupBy, stale }: MapProps) {
  const report = useReport();
  const { select } = useSelection();
  const { canvas, mount } = useCanvas();
  const emphasis = useEmphasis();
  const { node, peer } = emphasis;
  const scene = useMemo(() => layOut(drawn, groupBy), [drawn, groupBy]);
  const links = useMemo(() => linksToDraw(report, scene, node, peer), [report, scene, node, peer]);

  useEffect(() => canvas?.onTap(select), [canvas, select]);
  useEffect(() => canvas?.restyle(), [canvas, stale]);
  useEffect(
    () => canvas?.draw(scene, toElements(scene, report.etcd, links, emphasis)),
    [canvas, scene, report.etcd, links, emphasis],
  );
  useEffect(() => canvas?.fit(), [canvas, groupBy]);
  useLocating((name) => {
    const box = scene.boxes.find((candidate) => candidate.node.name === name);
    if (box) canvas?.reveal(box);
  });

  return (
    <>
      <div ref={mount} {...MAP_WINDOW} />
      {canvas &&
        createPortal(
          <Faces
            scene={scene}
            drawn={links}
            emphasis={emphasis}
            onPress={select.node}
            onFocus={(box) => canvas.reveal(box)}
          />,
          canvas.layer,
        )}
      <MapToolbar canvas={canvas} note={noteOn(scene, links)} groupedBy={scene.dense ? scene.by : null} />
    </>
  );
}
