import {
  bandSize,
  bottomOf,
  centreOf,
  placeBand,
  type Band,
  type BandPlan,
  type Cell,
  type Rect,
} from './grid';
import { groupMachines, type Group } from './groups';
import { shortNames } from '@/components/nodes/short-names';
import { familyOf } from '@/lib/net/range';
import type { Report } from '@/lib/report/report';
import { sum, unique } from '@/lib/util/collections';

export interface Scene extends Band {
  bounds: Rect;
  /** What the workers are grouped by. */
  by: string;
  api: Rect | null;
  /** Too many machines for cards and a full mesh. */
  dense: boolean;
  /** Magnifies headings and the control plane, so that they can be read above a thousand tiles. */
  scale: number;
  labels: Map<string, string>;
}

export const MOST_CARDS = 12;

/** Rows are chosen for this window, not the real one, so that resizing moves nothing. */
const WINDOW = { width: 1100, height: 520 };
const GROUPS_IN_A_BAND = 6;
const UPPER_COLUMNS = 7;
const LETTER_WIDTH = { card: 8, tile: 6.8 };
const LINE_HEIGHT = 24;
const API = { width: 420, height: 30, gap: 26 };

/** Below the name and address: a line for each address family, and one for etcd beside a kubelet. */
export function cardLines({ network }: Report, groups: Group[]): number {
  const families = Math.max(1, unique(network.podRanges.map(familyOf)).length);
  const nodes = groups.flatMap((group) => group.nodes);
  return (
    families + (nodes.some(({ roles, registered }) => roles.includes('etcd') && registered !== false) ? 1 : 0)
  );
}

export const card = (labelLength: number, lines: number, scale: number): Cell => ({
  form: 'card',
  scale,
  width: Math.max(190, 48 + Math.ceil(labelLength * LETTER_WIDTH.card)) * scale,
  height: (56 + lines * LINE_HEIGHT) * scale,
  gap: { x: 24 * scale, y: 72 * scale },
});

const tile = (labelLength: number): Cell => ({
  form: 'tile',
  scale: 1,
  width: Math.max(96, 38 + Math.ceil(labelLength * LETTER_WIDTH.tile)),
  height: 28,
  gap: { x: 12, y: 12 },
});

const margins = (scale: number) => ({ head: 40 * scale, side: 16 * scale, foot: 16 * scale });

/** Links come in from above, so these groups have their caption below, under the arcs between their cards. */
const WORKER_CARD_MARGINS = { head: 20, side: 16, foot: 72 };

function workerPlans(groups: Group[], cell: Cell, rows: number, scale: number): BandPlan[] {
  const bands = Math.ceil(groups.length / GROUPS_IN_A_BAND);
  const perBand = Math.ceil(groups.length / bands);
  return Array.from({ length: bands }, (_, index) => ({
    groups: groups.slice(index * perBand, (index + 1) * perBand),
    rows,
    cell,
    margins: cell.form === 'card' ? WORKER_CARD_MARGINS : margins(scale),
  }));
}

/** The number of rows that lets the workers be drawn largest, and the zoom at which they then fit. */
function bestFit(groups: Group[], cell: Cell): { rows: number; zoom: number } {
  const largest = Math.max(1, ...groups.map(({ nodes }) => nodes.length));
  const fits = Array.from({ length: largest }, (_, index) => {
    const sizes = workerPlans(groups, cell, index + 1, 1).map(bandSize);
    const width = Math.max(1, ...sizes.map((size) => size.width));
    const height = Math.max(1, sum(sizes.map((size) => size.height)));
    return { rows: index + 1, zoom: Math.min(1, WINDOW.width / width, WINDOW.height / height) };
  });
  return fits.reduce((best, fit) => (fit.zoom > best.zoom ? fit : best));
}

function upperPlans(groups: Group[], cell: Cell): BandPlan[] {
  const machines = sum(groups.map(({ nodes }) => nodes.length));
  if (machines === 0) return [];
  return [{ groups, cell, rows: Math.ceil(machines / UPPER_COLUMNS), margins: margins(cell.scale) }];
}

function stack(plans: BandPlan[], top: number, gap: number): Band {
  const bands: Band[] = [];
  let next = top;
  for (const plan of plans) {
    bands.push(placeBand(plan, next));
    next += bandSize(plan).height + gap;
  }
  return { frames: bands.flatMap(({ frames }) => frames), boxes: bands.flatMap(({ boxes }) => boxes) };
}

function aboveControlPlane({ frames }: Band, scale: number): Rect {
  const frame = frames.find(({ group }) => group.kind === 'control-plane');
  const [width, height] = [API.width * scale, API.height * scale];
  return { x: (frame ? centreOf(frame).x : 0) - width / 2, y: 0, width, height };
}

function enclose(rects: Rect[]): Rect {
  const left = Math.min(0, ...rects.map(({ x }) => x));
  const right = Math.max(1, ...rects.map(({ x, width }) => x + width));
  return { x: left, y: 0, width: right - left, height: Math.max(1, ...rects.map(bottomOf)) };
}

/** Places everything by role, group and name alone: no change of state moves a machine. */
export function layOut(report: Report, groupedBy?: string | null): Scene {
  const { by, upper, workers } = groupMachines(report, { by: groupedBy });
  const labels = shortNames(report.nodes);
  const dense = report.nodes.length > MOST_CARDS;
  const labelLength = Math.max(0, ...[...labels.values()].map((label) => label.length));

  const workerCell = dense ? tile(labelLength) : card(labelLength, cardLines(report, workers), 1);
  const { rows, zoom } = bestFit(workers, workerCell);
  const scale = dense ? 1 / zoom : 1;
  const upperCell = card(labelLength, cardLines(report, upper), scale);
  const plans = [...upperPlans(upper, upperCell), ...workerPlans(workers, workerCell, rows, scale)];

  const hasApi = Boolean(report.cluster.apiEndpoint ?? report.cluster.managedBy);
  const band = stack(plans, hasApi ? (API.height + API.gap) * scale : 0, (dense ? 44 : 96) * scale);
  const api = hasApi ? aboveControlPlane(band, scale) : null;
  return {
    ...band,
    by,
    api,
    dense,
    scale,
    labels,
    bounds: enclose(api ? [api, ...band.frames] : band.frames),
  };
}
