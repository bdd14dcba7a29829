import { centreOf, type Point, type Rect, type Size } from './grid';

export interface Viewport {
  zoom: number;
  pan: Point;
}

export const ZOOM_STEP = 1.4;

const PADDING = 16;
const LARGEST_FIT = 1.15;

export function centredOn(rect: Rect, window: Size, zoom: number): Viewport {
  const { x, y } = centreOf(rect);
  return { zoom, pan: { x: window.width / 2 - x * zoom, y: window.height / 2 - y * zoom } };
}

export function fitted(rect: Rect, window: Size, largest = LARGEST_FIT): Viewport {
  const across = (window.width - 2 * PADDING) / rect.width;
  const down = (window.height - 2 * PADDING) / rect.height;
  return centredOn(rect, window, Math.min(largest, across, down));
}

export function isInView(rect: Rect, window: Size, viewport: Viewport): boolean {
  const { x, y, width, height } = onScreen(rect, viewport);
  return x >= 0 && y >= 0 && x + width <= window.width && y + height <= window.height;
}

/** Where a part of the scene lies in the window. */
export const onScreen = ({ x, y, width, height }: Rect, { zoom, pan }: Viewport): Rect => ({
  x: x * zoom + pan.x,
  y: y * zoom + pan.y,
  width: width * zoom,
  height: height * zoom,
});

/** Which part of the scene lies under a part of the window. */
export const inScene = (rect: Rect, { zoom, pan }: Viewport): Rect =>
  onScreen(rect, { zoom: 1 / zoom, pan: { x: -pan.x / zoom, y: -pan.y / zoom } });

/** What is under `point` stays there. */
export function zoomedAt(point: Point, zoom: number, from: Viewport): Viewport {
  const kept = (axis: keyof Point) => point[axis] - ((point[axis] - from.pan[axis]) * zoom) / from.zoom;
  return { zoom, pan: { x: kept('x'), y: kept('y') } };
}
