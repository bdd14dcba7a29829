import type { CSSProperties } from 'react';
import type { Rect } from './grid';

/** Lays an element over a part of the scene, with its content magnified by `scale`. */
export const placed = ({ x, y, width, height }: Rect, scale: number): CSSProperties => ({
  position: 'absolute',
  left: x,
  top: y,
  width: width / scale,
  height: height / scale,
  ...(scale !== 1 && { scale, transformOrigin: 'top left' }),
});
