/** Chooses the size of a square and the shape of each frame. The scene's unit is a pixel of the fitted map. */

export interface Chrome {
  head: number;
  side: number;
  /** Between frames. */
  gap: number;
  narrowest: number;
}

export interface Plan {
  /** From one square to the next. */
  pitch: number;
  rows: number;
  chrome: Chrome;
}

/** The plan is for this window, not the real one, so that resizing moves nothing. */
export const WINDOW = { width: 980, height: 430 };

const CHROME: Chrome = { head: 34, side: 10, gap: 14, narrowest: 150 };
/** More frames than this get smaller captions, or there would be no room for their squares. */
const ROOMY_FRAMES = 18;
const LARGEST_PITCH = 48;
const PITCH_STEP = 0.98;

function chromeFor(frames: number): Chrome {
  const scale = Math.min(1, Math.sqrt(ROOMY_FRAMES / frames));
  const { head, side, gap, narrowest } = CHROME;
  return { head: head * scale, side: side * scale, gap: gap * scale, narrowest: narrowest * scale };
}

export const columnsFor = (machines: number, { pitch, rows, chrome }: Plan): number =>
  Math.max(Math.ceil(machines / rows), Math.ceil((chrome.narrowest - 2 * chrome.side) / pitch));

export const frameWidth = (columns: number, { pitch, chrome }: Plan): number =>
  columns * pitch + 2 * chrome.side;

/** Fills rows of frames from the left, as words fill lines. */
export function intoBands<T>(frames: T[], widthOf: (frame: T) => number, gap: number): T[][] {
  const bands: T[][] = [];
  let used = Infinity;
  for (const frame of frames) {
    const width = widthOf(frame);
    if (used + width > WINDOW.width) {
      bands.push([]);
      used = 0;
    }
    bands.at(-1)?.push(frame);
    used += width + gap;
  }
  return bands;
}

function fits(sizes: number[], plan: Plan, bands: number): boolean {
  const widths = sizes.map((size) => frameWidth(columnsFor(size, plan), plan));
  return Math.max(...widths) <= WINDOW.width && intoBands(widths, Number, plan.chrome.gap).length <= bands;
}

/** The largest squares with which groups of these sizes fit in the window. */
export function planFor(sizes: number[]): Plan {
  const chrome = chromeFor(sizes.length);
  for (let pitch = LARGEST_PITCH; ; pitch *= PITCH_STEP) {
    for (let bands = 1; bands <= Math.max(1, sizes.length); bands++) {
      const height = (WINDOW.height + chrome.gap) / bands - chrome.gap - chrome.head - chrome.side;
      const plan = { pitch, chrome, rows: Math.floor(height / pitch) };
      if (plan.rows < 1) break;
      if (fits(sizes, plan, bands)) return plan;
    }
  }
}
