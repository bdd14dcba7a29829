/** Paints the frames, arcs and machines that are in view. Text is HTML on top of it. */
import { isFaded, isSelected, type Emphasis } from '../emphasis';
import type { Box, Rect } from '../grid';
import { coloursOf, type Colours } from '../stylesheet';
import { onScreen } from '../viewport';
import type { Arc } from './arcs';
import { areaOf, type View } from './camera';
import { boxesIn } from './levels';
import { hasProblem } from '@/components/nodes/node-state';
import { groupBy } from '@/lib/util/collections';

type Pen = CanvasRenderingContext2D;

const FADED = 0.35;
/** Below this many pixels, round corners cost much and show little. */
const SMALLEST_ROUNDED = 14;

const ARC_STYLES = {
  broken: { colour: 'error', width: 1.8, dashes: [6, 4] },
  unknown: { colour: 'wire', width: 1.4, dashes: [2, 4] },
  measured: { colour: 'ok', width: 2, dashes: [] },
  agrees: { colour: 'wire', width: 1, dashes: [] },
};

function outline(pen: Pen, { x, y, width, height }: Rect, radius: number, spread = 0): void {
  pen.beginPath();
  pen.roundRect(x - spread, y - spread, width + 2 * spread, height + 2 * spread, radius + spread);
}

function stroke(pen: Pen, colour: string, width: number, dashes: number[] = []): void {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.setLineDash(dashes);
  pen.stroke();
}

function paintArc(pen: Pen, { state, curve }: Arc, zoom: number, colour: Colours, chosen: boolean): void {
  if (!curve) return;
  const [start, a, b, end] = curve;
  const style = ARC_STYLES[state];
  pen.beginPath();
  pen.moveTo(start.x * zoom, start.y * zoom);
  pen.bezierCurveTo(a.x * zoom, a.y * zoom, b.x * zoom, b.y * zoom, end.x * zoom, end.y * zoom);
  stroke(pen, colour(chosen && style.colour === 'wire' ? 'accent' : style.colour), style.width, style.dashes);
}

/** `ratio`: a square that starts on a whole pixel of the device is sharp, and quick to fill. */
function paintSquares(pen: Pen, squares: Box[], colour: Colours, emphasis: Emphasis, ratio: number): void {
  const snap = (length: number) => Math.round(length * ratio) / ratio;
  const fillOf = ({ node }: Box) => node.badge?.severity ?? (hasProblem(node) ? 'muted' : 'edge');
  for (const [fill, alike] of groupBy(squares, fillOf)) {
    pen.fillStyle = colour(fill);
    pen.globalAlpha = fill === 'edge' && emphasis.problemsOnly ? FADED : 1;
    for (const box of alike) {
      const side = Math.max(1, Math.floor(box.width * ratio + 0.25)) / ratio;
      if (side < SMALLEST_ROUNDED) pen.fillRect(snap(box.x), snap(box.y), side, side);
      else {
        outline(pen, box, side / 7);
        pen.fill();
      }
    }
  }
  pen.globalAlpha = 1;
}

const radiusOf = ({ form, scale }: Box) => (form === 'square' ? 1 : 8 * scale);

function paintBox(pen: Pen, box: Box, colour: Colours, emphasis: Emphasis): void {
  const { name, badge, status, oneOf } = box.node;
  const isAbsent =
    status === 'never-joined' || oneOf !== undefined || emphasis.marks?.get(name) === 'removed';
  pen.globalAlpha = isFaded(box, emphasis) ? FADED : 1;
  outline(pen, box, radiusOf(box));
  pen.fillStyle = colour(badge && box.form === 'block' ? `${badge.severity}-soft` : 'surface');
  pen.fill();
  stroke(pen, colour(badge?.severity ?? 'edge'), badge ? 2 : 1, isAbsent ? [4, 3] : []);
  if (badge && emphasis.blamed.has(name)) {
    pen.globalAlpha = 0.28;
    outline(pen, box, radiusOf(box), 2.5);
    stroke(pen, colour(badge.severity), 3);
  }
  pen.globalAlpha = 1;
}

export function paint(canvas: HTMLCanvasElement, view: View, arcs: Arc[], emphasis: Emphasis): void {
  const { field, window, zoom, pan } = view;
  const pen = canvas.getContext('2d');
  if (!pen) return;
  const ratio = devicePixelRatio;
  const [width, height] = [Math.round(window.width * ratio), Math.round(window.height * ratio)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const colour = coloursOf(canvas);
  pen.resetTransform();
  pen.clearRect(0, 0, width, height);
  pen.setTransform(ratio, 0, 0, ratio, Math.round(pan.x) * ratio, Math.round(pan.y) * ratio);

  pen.fillStyle = colour('frame');
  for (const plot of field.plots) {
    outline(pen, onScreen(plot, { zoom, pan: { x: 0, y: 0 } }), Math.min(10, field.plan.chrome.side * zoom));
    pen.fill();
    stroke(pen, colour('line'), 1);
  }
  const boxes = boxesIn(field, areaOf(view), zoom);
  paintSquares(
    pen,
    boxes.filter(({ form }) => form === 'square'),
    colour,
    emphasis,
    ratio,
  );
  for (const arc of arcs) paintArc(pen, arc, zoom, colour, emphasis.node !== null);
  for (const box of boxes) {
    if (box.form !== 'square') paintBox(pen, box, colour, emphasis);
    if (!isSelected(box.node.name, emphasis)) continue;
    outline(pen, box, radiusOf(box), 3);
    stroke(pen, colour('accent'), 2.5);
  }
}
