import { centreOf, intersects, type Box, type Cell, type Rect } from '../grid';
import { HEAD, seatsIn, type Field, type Seat } from './field';

export type Level = 'groups' | 'tiles' | 'cards';

/** From one tile to the next, in pixels: the least at which names can be read, and one at which they read well. */
const TILE_PITCH = { least: 56, best: 84 };
const SMALLEST_CARD = 0.8;
const LARGEST_CARD = 1.4;
const LARGEST_HEAD = 1.25;
const NO_GAP = { x: 0, y: 0 };

const cardScale = ({ plan, card }: Field, zoom: number) => (plan.pitch * zoom) / (card.width + card.gap.x);

export function levelOf(field: Field, zoom: number): Level {
  if (cardScale(field, zoom) >= SMALLEST_CARD) return 'cards';
  return field.plan.pitch * zoom >= TILE_PITCH.least ? 'tiles' : 'groups';
}

export const zoomForNames = ({ plan }: Field): number => TILE_PITCH.best / plan.pitch;

export const closestZoom = (field: Field): number => LARGEST_CARD / cardScale(field, 1);

const cardCell = ({ card }: Field, scale: number): Cell => ({
  ...card,
  scale,
  width: card.width * scale,
  height: card.height * scale,
});

function seatCell(field: Field, zoom: number): Cell {
  const level = levelOf(field, zoom);
  if (level === 'cards') return cardCell(field, cardScale(field, zoom));
  const pitch = field.plan.pitch * zoom;
  const side = pitch - Math.min(8, pitch * 0.2);
  const scale = level === 'tiles' ? Math.min(1.25, pitch / TILE_PITCH.best + 0.12) : 1;
  return { form: level === 'tiles' ? 'block' : 'square', scale, width: side, height: side, gap: NO_GAP };
}

function headCell(field: Field, zoom: number): Cell {
  // With a line more than a worker's, for etcd.
  const full = cardCell({ ...field, card: { ...field.card, height: field.card.height + 24 } }, 1);
  if (HEAD.height * zoom >= full.height) return full;
  const scale = Math.min(zoom, LARGEST_HEAD);
  return { form: 'head', scale, width: HEAD.width * scale, height: HEAD.height * scale, gap: NO_GAP };
}

function boxAt(seat: Seat, { form, scale, width, height, gap }: Cell, zoom: number): Box {
  const { x, y } = centreOf(seat);
  return {
    node: seat.node,
    form,
    scale,
    width,
    height,
    gap,
    x: x * zoom - width / 2,
    y: y * zoom - height / 2,
  };
}

/** The machines in a part of the scene as they are drawn at this zoom, in pixels from the scene's origin. */
export function boxesIn(field: Field, area: Rect, zoom: number): Box[] {
  const [head, seat] = [headCell(field, zoom), seatCell(field, zoom)];
  return [
    ...field.heads.filter((one) => intersects(one, area)).map((one) => boxAt(one, head, zoom)),
    ...seatsIn(field, area).map((one) => boxAt(one, seat, zoom)),
  ];
}
