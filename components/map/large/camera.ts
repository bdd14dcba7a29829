import { centreOf, type Point, type Rect, type Size } from '../grid';
import { centredOn, fitted, inScene, isInView, zoomedAt, type Viewport } from '../viewport';
import { driftIn, seatOf, type Field } from './field';
import { closestZoom, levelOf, zoomForNames } from './levels';

export interface View extends Viewport {
  field: Field;
  window: Size;
}

const LARGEST_FIT = 2;
/** Of the fitted zoom. */
const FARTHEST = 0.5;

const wholeWindow = ({ window }: View): Rect => ({ x: 0, y: 0, ...window });

export const areaOf = (view: View): Rect => inScene(wholeWindow(view), view);

const fitOf = ({ field, window }: View) => fitted(field.bounds, window, LARGEST_FIT);

/** What part of the field the window shows. It is a store outside React, for `useSyncExternalStore`. */
export class Camera {
  #view: View;
  #movedByUser = false;
  readonly #listeners = new Set<() => void>();

  constructor(field: Field) {
    this.#view = { field, window: { width: 0, height: 0 }, zoom: 1, pan: { x: 0, y: 0 } };
  }

  readonly view = (): View => this.#view;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  resize(window: Size): void {
    const { width, height } = this.#view.window;
    if (window.width === width && window.height === height) return;
    this.#set({ window, ...(!this.#movedByUser && fitOf({ ...this.#view, window })) });
  }

  /** A field on the same plan keeps its place in the window. */
  show(field: Field): void {
    const view = this.#view;
    if (field.plan !== view.field.plan) this.#movedByUser = false;
    const hasOutgrown = !this.#movedByUser && !isInView(field.bounds, view.window, view);
    if (field.plan !== view.field.plan || hasOutgrown)
      return this.#set({ field, ...fitOf({ ...view, field }) });
    const { x, y } = this.#movedByUser ? driftIn(areaOf(view), view.field, field) : { x: 0, y: 0 };
    this.#set({ field, pan: { x: view.pan.x - x * view.zoom, y: view.pan.y - y * view.zoom } });
  }

  panBy({ x, y }: Point): void {
    const { pan, zoom } = this.#view;
    this.#move({ zoom, pan: { x: pan.x + x, y: pan.y + y } });
  }

  zoomBy(factor: number, at = centreOf(wholeWindow(this.#view))): void {
    const view = this.#view;
    const zoom = Math.min(closestZoom(view.field), Math.max(fitOf(view).zoom * FARTHEST, view.zoom * factor));
    this.#move(zoomedAt(at, zoom, view));
  }

  /** Fills the window with a frame. */
  open(frame: Rect): void {
    this.#move(fitted(frame, this.#view.window, zoomForNames(this.#view.field)));
  }

  /** Pans to a machine that lies outside the window. */
  reveal(name: string): void {
    const view = this.#view;
    const seat = seatOf(view.field, name);
    if (seat && !isInView(seat, view.window, view)) this.#move(centredOn(seat, view.window, view.zoom));
  }

  /** Moves to where a machine's name can be read. */
  goTo(name: string): void {
    const { field, window, zoom } = this.#view;
    const seat = seatOf(field, name);
    if (!seat || field.heads.includes(seat) || levelOf(field, zoom) !== 'groups') return this.reveal(name);
    this.#move(centredOn(seat, window, zoomForNames(field)));
  }

  #move(viewport: Viewport): void {
    this.#movedByUser = true;
    this.#set(viewport);
  }

  #set(change: Partial<View>): void {
    this.#view = { ...this.#view, ...change };
    for (const listener of this.#listeners) listener();
  }
}
