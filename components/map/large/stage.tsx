import {
  useCallback,
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useRef,
  useSyncExternalStore,
  type MouseEvent,
} from 'react';
import type { Emphasis } from '../emphasis';
import { MAP_WINDOW } from '../map-props';
import { summaryOf } from '../machine-face';
import { inScene } from '../viewport';
import type { Arcs } from './arcs';
import type { Camera, View } from './camera';
import { seatsIn } from './field';
import { followGestures, pointIn } from './gestures';
import { Handles } from './handles';
import { levelOf } from './levels';
import { paint } from './picture';
import { PlotCaptions } from './plot-captions';

/** The handles reach up to this many pixels beyond the window, so that most steps of a pan leave them alone. */
const STEP = 128;

function handledArea({ window, zoom, pan }: View) {
  const [x, y] = [Math.floor(-pan.x / STEP) * STEP, Math.floor(-pan.y / STEP) * STEP];
  const rect = { x, y, width: window.width + STEP, height: window.height + STEP };
  return inScene(rect, { zoom, pan: { x: 0, y: 0 } });
}

function machineAt(event: MouseEvent, view: View) {
  const spot = { ...pointIn(event.currentTarget, event), width: 0.01, height: 0.01 };
  return seatsIn(view.field, inScene(spot, view))[0]?.node;
}

function useWindow(camera: Camera) {
  return useCallback(
    (element: HTMLDivElement) => {
      const measure = () => camera.resize({ width: element.clientWidth, height: element.clientHeight });
      const [resizes, gestures] = [new ResizeObserver(measure), new AbortController()];
      measure();
      resizes.observe(element);
      followGestures(element, camera, gestures.signal);
      return () => {
        resizes.disconnect();
        gestures.abort();
      };
    },
    [camera],
  );
}

interface Props {
  camera: Camera;
  drawn: Arcs;
  emphasis: Emphasis;
  stale: boolean;
  /** With no name for a click on the background. */
  onPress: (name?: string) => void;
}

/** The part of the large map that is drawn again as the camera moves. */
export function Stage({ camera, drawn, emphasis, stale, onPress }: Props) {
  const view = useSyncExternalStore(camera.subscribe, camera.view, camera.view);
  const { field, zoom, pan, window } = view;
  const mount = useWindow(camera);
  const canvas = useRef<HTMLCanvasElement>(null);

  const repaint = useEffectEvent(() => canvas.current && paint(canvas.current, view, drawn.arcs, emphasis));
  useLayoutEffect(() => void repaint(), [view, drawn, emphasis, stale]);
  useEffect(() => {
    const [scheme, listener] = [matchMedia('(prefers-color-scheme: dark)'), () => repaint()];
    scheme.addEventListener('change', listener);
    return () => scheme.removeEventListener('change', listener);
  }, []);

  function click(event: MouseEvent) {
    const button = event.target instanceof Element ? event.target.closest('button') : null;
    // A caption, and a press of a key, see to themselves.
    if (event.detail === 0 || (button && !button.dataset.machine)) return;
    onPress(button?.dataset.machine ?? machineAt(event, view)?.name);
  }

  function hover(event: MouseEvent<HTMLElement>) {
    const node = event.buttons === 0 ? machineAt(event, view) : undefined;
    event.currentTarget.title = node ? summaryOf(node, emphasis.marks?.get(node.name)) : '';
  }

  return (
    <div
      ref={mount}
      {...MAP_WINDOW}
      data-level={levelOf(field, zoom)}
      tabIndex={0}
      style={{ touchAction: 'none', outlineOffset: -2 }}
      onClick={click}
    >
      <canvas ref={canvas} aria-hidden onMouseMove={hover} className="absolute inset-0 size-full" />
      {window.width > 0 && (
        <>
          <div
            style={{ translate: `${Math.round(pan.x)}px ${Math.round(pan.y)}px` }}
            className="absolute top-0 left-0 will-change-transform"
          >
            <Handles {...handledArea(view)} {...{ field, zoom, emphasis, camera, onPress }} />
          </div>
          <PlotCaptions view={view} drawn={drawn} hasSelection={emphasis.node !== null} camera={camera} />
        </>
      )}
    </div>
  );
}
