/** @typedef {Node | string | number | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>} Props */

/**
 * Builds an element. Strings become text nodes, so data is never parsed as markup.
 * A function prop such as `onclick` is a listener; false and null leave an attribute out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Props} [props]
 * @param {...(Child | Child[])} children
 */
export function h(tag, props = {}, ...children) {
  return append(assign(document.createElement(tag), props), children);
}

/**
 * Builds an SVG element, as `h` does an HTML one.
 * @param {string} tag
 * @param {Props} [props]
 * @param {...(Child | Child[])} children
 */
export function svg(tag, props = {}, ...children) {
  return append(assign(document.createElementNS("http://www.w3.org/2000/svg", tag), props), children);
}

/**
 * Replaces an element's children.
 * @template {Element} E
 * @param {E} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  return append(element, children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {(Child | Child[])[]} children
 */
function append(element, children) {
  for (const child of children) {
    if (Array.isArray(child)) append(element, child);
    else if (child || child === 0) element.append(typeof child === "object" ? child : String(child));
  }
  return element;
}

/**
 * Sets props, as `h` does.
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Props} props
 */
export function assign(element, props) {
  for (const name in props) {
    const value = props[name];
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : `${value}`);
  }
  return element;
}

/** @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
}

/** Resolves once the browser has painted its next frame, so that slow work does not delay what is ready. */
export function afterPaint() {
  return new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
}
