/**
 * Points are in pixels from the element's top left.
 * @typedef {object} GestureHandlers
 * @property {(dx: number, dy: number) => void} pan
 * @property {(factor: number, x: number, y: number) => void} zoom
 * @property {(x: number, y: number) => void} tap
 * @property {(x: number, y: number) => void} hover
 * @property {() => void} leave
 */

const TAP_SLOP = 5;
/** A finger slips further than a mouse does. */
const TOUCH_SLOP = 10;
const KEY_STEP = 80;
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/**
 * Turns mouse, touch, wheel and arrow keys into pans, zooms and taps.
 * @param {HTMLElement} element
 * @param {GestureHandlers} on
 */
export function listenForGestures(element, on) {
  /** @type {Map<number, {x: number, y: number}>} */
  const pointers = new Map();
  let moved = false;

  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    moved = pointers.size > 1;
  });

  element.addEventListener("pointermove", (event) => {
    const now = { x: event.offsetX, y: event.offsetY };
    const last = pointers.get(event.pointerId);
    if (!last) return on.hover(now.x, now.y);
    moved ||= distance(now, last) > (event.pointerType === "touch" ? TOUCH_SLOP : TAP_SLOP);
    if (!moved) return;
    const other = [...pointers.values()].find((pointer) => pointer !== last);
    pointers.set(event.pointerId, now);
    on.pan((now.x - last.x) / pointers.size, (now.y - last.y) / pointers.size);
    if (other) {
      const factor = Math.max(distance(now, other), 1) / Math.max(distance(last, other), 1);
      on.zoom(factor, (now.x + other.x) / 2, (now.y + other.y) / 2);
    }
  });

  element.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && !moved) on.tap(event.offsetX, event.offsetY);
  });
  element.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  element.addEventListener("pointerleave", on.leave);

  element.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32;
      if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) return on.pan(-event.deltaX * pixels, 0);
      // A trackpad's pinch arrives as a wheel with Ctrl held, in much smaller steps.
      const steps = event.deltaY * pixels * (event.ctrlKey ? 0.01 : 0.002);
      on.zoom(Math.exp(-Math.max(-0.7, Math.min(0.7, steps))), event.offsetX, event.offsetY);
    },
    { passive: false },
  );

  // The keys also work while the focus is on something that holds the element, such as its view or the page.
  addEventListener("keydown", (event) => {
    const arrow = ARROWS[event.key];
    if (!arrow || event.altKey || event.metaKey || event.defaultPrevented) return;
    if (!(event.target instanceof Node && event.target.contains(element) && element.offsetParent)) return;
    event.preventDefault();
    on.pan(arrow[0] * KEY_STEP, arrow[1] * KEY_STEP);
  });
}

/** @type {(a: {x: number, y: number}, b: {x: number, y: number}) => number} */
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
