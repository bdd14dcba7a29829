import { centreOf, type Point, type Rect, type Size } from './grid';

export interface Viewport {
  zoom: number;
  pan: Point;
}

const PADDING = 16;
const LARGEST_FIT = 1.15;

export function centredOn(rect: Rect, window: Size, zoom: number): Viewport {
  const { x, y } = centreOf(rect);
  return { zoom, pan: { x: window.width / 2 - x * zoom, y: window.height / 2 - y * zoom } };
}

export function fitted(rect: Rect, window: Size): Viewport {
  const across = (window.width - 2 * PADDING) / rect.width;
  const down = (window.height - 2 * PADDING) / rect.height;
  return centredOn(rect, window, Math.min(LARGEST_FIT, across, down));
}

export function isInView(rect: Rect, window: Size, { zoom, pan }: Viewport): boolean {
  const [left, top] = [rect.x * zoom + pan.x, rect.y * zoom + pan.y];
  return (
    left >= 0 &&
    top >= 0 &&
    left + rect.width * zoom <= window.width &&
    top + rect.height * zoom <= window.height
  );
}
