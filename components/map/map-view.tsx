'use client';

import { useCallback, useEffect, useEffectEvent, useMemo, useState } from 'react';
import { createPortal } from 'react-dom';
import { linksToDraw, type DrawnLinks } from './drawn-links';
import { toElements, type Emphasis } from './elements';
import { Faces } from './faces';
import { layOut, type Scene } from './layout';
import { MapCanvas } from './map-canvas';
import { MapToolbar } from './map-toolbar';
import { PodRangeStrip } from '@/components/addresses/pod-range-strip';
import { openFindingOf } from '@/components/findings/finding-tree';
import { useComparison, useReport } from '@/components/report/report-context';
import { useProblemsOnly, useSelection } from '@/components/report/view-state';

function useCanvas() {
  const [canvas, setCanvas] = useState<MapCanvas | null>(null);
  const mount = useCallback((container: HTMLDivElement) => {
    const created = new MapCanvas(container);
    setCanvas(created);
    return () => created.destroy();
  }, []);
  return { canvas, mount };
}

function useEmphasis(): Emphasis {
  const { findings } = useReport();
  const { node, peer, finding } = useSelection();
  const comparison = useComparison();
  const [problemsOnly] = useProblemsOnly();
  return useMemo(() => {
    // A comparison opens no finding by itself, and can open one that has cleared.
    const open = comparison ? findings.find(({ id }) => id === finding) : openFindingOf(findings, finding);
    const blamed = new Set(node ? [] : open?.nodes);
    return { node, peer, blamed, problemsOnly, marks: comparison?.marks };
  }, [findings, node, peer, finding, problemsOnly, comparison]);
}

/** A comparison's removed machines keep a place, without the findings that they had. */
function useScene(): Scene {
  const report = useReport();
  const removed = useComparison()?.removed;
  return useMemo(() => {
    const gone = removed?.map((node) => ({ ...node, badge: null })) ?? [];
    return layOut({ ...report, nodes: [...report.nodes, ...gone] });
  }, [report, removed]);
}

function noteOn({ dense }: Scene, { cut }: DrawnLinks): string | null {
  if (cut) return 'Too many links are broken to draw them all. Select a machine for its own.';
  return dense ? 'Links are drawn when broken or selected.' : null;
}

export function MapView({ stale }: { stale: boolean }) {
  const report = useReport();
  const { select } = useSelection();
  const { canvas, mount } = useCanvas();
  const emphasis = useEmphasis();
  const { node, peer } = emphasis;
  const scene = useScene();
  const drawn = useMemo(() => linksToDraw(report, scene, node, peer), [report, scene, node, peer]);

  useEffect(() => canvas?.onTap(select), [canvas, select]);
  useEffect(() => canvas?.restyle(), [canvas, stale]);
  useEffect(
    () => canvas?.draw(scene, toElements(scene, report.etcd, drawn, emphasis)),
    [canvas, scene, report.etcd, drawn, emphasis],
  );

  const reveal = useEffectEvent((name: string | null) => {
    const box = scene.boxes.find((candidate) => candidate.node.name === name);
    if (box) canvas?.reveal(box);
  });
  useEffect(() => reveal(node), [node]);

  return (
    <div className="flex min-h-0 flex-1 flex-col">
      <div
        ref={mount}
        data-map
        role="group"
        aria-label="Cluster map"
        className="relative min-h-[min(30rem,75vw)] flex-1 cursor-grab overflow-clip! select-none lg:min-h-64"
      />
      {canvas &&
        createPortal(
          <Faces
            scene={scene}
            drawn={drawn}
            emphasis={emphasis}
            onPress={select.node}
            onFocus={(box) => canvas.reveal(box)}
          />,
          canvas.layer,
        )}
      <MapToolbar canvas={canvas} note={noteOn(scene, drawn)} />
      <PodRangeStrip />
    </div>
  );
}
