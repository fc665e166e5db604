import { h, svg } from "./dom.js";

/**
 * Stroked paths on a 16 × 16 grid, shared by the canvas and the DOM. A table's kind is an icon's name.
 * @type {Record<string, string>}
 */
const ICONS = {
  table: "M2.5 3h11v10h-11zM2.5 6.5h11M6.5 6.5V13",
  view: "M1.5 8Q8 0 14.5 8Q8 16 1.5 8zM6.5 8a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0-3 0",
  kafka: "M9 1.5 3.5 9H8l-1 5.5L12.5 7H8z",
  volume: "M2 3.5h4.5L8 5.5h6V13H2z",
  path: "M4 1.5h5.5l3 3v10H4zM9.5 1.5v3h3",
  routine: "M5.5 4.5 2 8l3.5 3.5M10.5 4.5 14 8l-3.5 3.5",
  dashboard: "M2 2.5v11h12M5.5 11V8M8.5 11V4.5M11.5 11V6.5",
  other: "M8 1.5l5.5 3.2v6.6L8 14.5l-5.5-3.2V4.7z",
  column: "M5 2.5h6v11H5zM5 6h6M5 9.7h6",
  solid: "M1 8h14",
  dashed: "M1 8h2.5M6.8 8h2.4M12.5 8H15",
  failing: "M8 2.5v7M8 13v.1",
  warning: "M8 2 14.5 13.5h-13zM8 6.5v3M8 11.5v.1",
  rise: "M1.5 12 6 7.5l3 2.5 5.5-6M10.5 4h4v4",
  pause: "M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8M6.5 6v4M9.5 6v4",
  logo: "M1 6h4v4H1zM11 1.5h4v4h-4zM11 10.5h4v4h-4zM5 8c4 0 2-4.5 6-4.5M5 8c4 0 2 4.5 6 4.5",
  twoWay: "M2.5 5.5h11L11 3M13.5 10.5h-11L5 13",
  search: "M2.5 7a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0M10.5 10.5 14 14",
  plus: "M8 3v10M3 8h10",
  check: "M3 8.5l3.5 3.5L13 4.5",
  minus: "M3 8h10",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  close: "M4 4l8 8M12 4l-8 8",
  theme: "M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8M8 2v12M8 5h5M8 8h6M8 11h5",
  info: "M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8M8 7.5V11M8 5v.1",
  upstream: "M13 8H3M7 4 3 8l4 4",
  downstream: "M3 8h10M9 4l4 4-4 4",
  filter: "M2 3h12L9.5 8.5V13l-3-1.5v-3z",
  share: "M8 2.5v8M5 7.5l3 3 3-3M2.5 10.5v3h11v-3",
  keyboard: "M1.5 4h13v8h-13zM4.5 6.7v.1M8 6.7v.1M11.5 6.7v.1M5.5 9.5h5",
  upload: "M8 10.5v-8M5 5.5l3-3 3 3M2.5 10v3.5h11V10",
};

/** @param {string} name */
export function iconPath(name) {
  return Object.hasOwn(ICONS, name) ? ICONS[name] : ICONS.other;
}

/** @param {string} name */
export function icon(name) {
  const path = svg("path", { d: iconPath(name) });
  return svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }, path);
}

/**
 * @param {string} name
 * @param {string} label
 * @param {() => void} onclick
 * @param {string} [key] The key that does the same.
 */
export function iconButton(name, label, onclick, key) {
  const title = key ? `${label} (${key})` : label;
  return h(
    "button",
    { class: "icon-button", type: "button", "aria-label": label, title, onclick },
    icon(name),
  );
}
