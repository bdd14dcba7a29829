import type { Point } from '../grid';
import { ZOOM_STEP } from '../viewport';
import type { Camera } from './camera';

/** A hand that moves less than this meant to click. */
const DRAG_PIXELS = 4;
const WHEEL_PIXELS_TO_DOUBLE = 250;
const PIXELS_IN_A_LINE = 33;
const KEY_PIXELS = 80;

const KEYS: Partial<Record<string, (camera: Camera) => void>> = {
  ArrowLeft: (camera) => camera.panBy({ x: KEY_PIXELS, y: 0 }),
  ArrowRight: (camera) => camera.panBy({ x: -KEY_PIXELS, y: 0 }),
  ArrowUp: (camera) => camera.panBy({ x: 0, y: KEY_PIXELS }),
  ArrowDown: (camera) => camera.panBy({ x: 0, y: -KEY_PIXELS }),
  '+': (camera) => camera.zoomBy(ZOOM_STEP),
  '=': (camera) => camera.zoomBy(ZOOM_STEP),
  '-': (camera) => camera.zoomBy(1 / ZOOM_STEP),
};

const distance = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y);

export function pointIn(element: Element, { clientX, clientY }: { clientX: number; clientY: number }): Point {
  const { left, top } = element.getBoundingClientRect();
  return { x: clientX - left, y: clientY - top };
}

/** Lets a drag, a pinch, the wheel and the keys move the camera, until `signal` aborts. */
export function followGestures(element: HTMLElement, camera: Camera, signal: AbortSignal): void {
  const pointers = new Map<number, Point>();
  let hasDragged = false;
  const on = <K extends keyof HTMLElementEventMap>(type: K, act: (event: HTMLElementEventMap[K]) => void) =>
    element.addEventListener(type, act, { signal, passive: false });

  on('pointerdown', (event) => {
    if (event.button !== 0) return;
    // A button that was let go outside the map sent no event.
    if (event.isPrimary) pointers.clear();
    hasDragged = pointers.size > 0;
    pointers.set(event.pointerId, pointIn(element, event));
  });
  on('pointermove', (event) => {
    const from = pointers.get(event.pointerId);
    if (!from || event.buttons === 0) return;
    const to = pointIn(element, event);
    if (!hasDragged && distance(from, to) < DRAG_PIXELS) return;
    hasDragged = true;
    element.setPointerCapture(event.pointerId);
    const other = [...pointers.values()].find((point) => point !== from);
    pointers.set(event.pointerId, to);
    if (other) camera.zoomBy(distance(to, other) / (distance(from, other) || 1), other);
    else camera.panBy({ x: to.x - from.x, y: to.y - from.y });
  });
  for (const type of ['pointerup', 'pointercancel'] as const)
    on(type, (event) => pointers.delete(event.pointerId));
  on('click', (event) => hasDragged && event.detail > 0 && event.stopPropagation());
  on('wheel', (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_IN_A_LINE);
    camera.zoomBy(2 ** (-pixels / WHEEL_PIXELS_TO_DOUBLE), pointIn(element, event));
  });
  on('keydown', (event) => {
    const act = KEYS[event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act(camera);
  });
}
