import { h } from "../../core/dom.js";
import { costUnit, formatPercent, lowerBound, moneyPerDay, splitName } from "../../core/format.js";
import { formatNumber, sum } from "../../core/numbers.js";
import { squarify } from "./squarify.js";

/** @typedef {import("./squarify.js").Tile} Tile */

/**
 * @typedef {object} Item
 * @property {string} label
 * @property {string} name
 * @property {number} cost
 * @property {boolean} [isPartial] The cost leaves out tables whose cost is unknown.
 * @property {string} [family] The start of its name, which may be that of others.
 * @property {string} [colour] The theme token of its owner.
 * @property {() => void} [pick]
 */

/** A tile with a shorter side is too small to touch. The list and its filters reach it instead. */
const BUTTON_SIDE = 12.5;
const LABEL_PART = 0.008;
const FAMILY_LABEL_PART = 0.06;
/** More tiles than this are kept together by the start of their names. */
const FEW_TILES = 24;
/** Tiles are laid out in this shape and stretched to the map's wider one, which leaves room for names. */
const ASPECT = 1.4;

/**
 * A tile for each item, with its part of the total as its part of the map.
 * @param {Item[]} items
 * @param {number} total
 * @param {import("../../model/data.js").About} about
 */
export function tiles(items, total, about) {
  const most = Math.max(...items.map(({ cost, pick }) => (pick ? cost : 0)));

  /**
   * @param {Item} item
   * @param {Tile} box
   */
  function tile(item, box) {
    const { label, name, cost, pick } = item;
    const percent = formatPercent(cost, total);
    const figure = lowerBound(item.isPartial, formatNumber(cost));
    const facts = [`${figure} ${costUnit(about)}`, percent, moneyPerDay(cost, about)];
    const props = {
      class: pick ? "tile" : "tile rest",
      title: `${name}: ${facts.filter(Boolean).join(", ")}`,
      style: `${placeOf(box)};--part:${cost / most}${item.colour ? `;--owner:var(--${item.colour})` : ""}`,
      ...(pick && { onclick: pick }),
    };
    if (cost < LABEL_PART * total) return h("div", props);
    // Schemas of different databases often share a name.
    const ambiguous = items.some((other) => other !== item && other.label === label);
    const button = pick && Math.min(box.width, box.height) >= BUTTON_SIDE;
    return h(
      button ? "button" : "div",
      button ? { ...props, type: "button" } : props,
      h("b", { class: "clipped" }, ambiguous ? name : label),
      " ",
      h("span", { class: "number" }, figure, h("span", {}, ` · ${percent}`)),
    );
  }

  const families = familiesOf(items);
  return divide(families, { x: 0, y: 0, width: 100 * ASPECT, height: 100 }).flatMap((area, index) => {
    const { members, cost } = families[index];
    const drawn = divide(members, area).map((box, at) => tile(members[at], box));
    if (members.length === 1) return drawn;
    const words = `${splitName(members[0].family ?? "").short}* ${formatPercent(cost, total)}`;
    const label = cost >= FAMILY_LABEL_PART * total && h("b", { class: "clipped" }, words);
    return [...drawn, h("div", { class: "tile-family", style: placeOf(area) }, label)];
  });
}

/**
 * Most expensive first, and the tile of the rest last.
 * @param {Item[]} items
 */
function familiesOf(items) {
  /** @type {Map<string | Item, Item[]>} */
  const families = new Map();
  for (const item of items) {
    const key = (items.length > FEW_TILES && item.family) || item;
    families.set(key, [...(families.get(key) ?? []), item]);
  }
  const isRest = (/** @type {Item[]} */ [first]) => Number(!first.pick);
  return Array.from(families.values(), (members) => ({
    members,
    cost: sum(members.map(({ cost }) => cost)),
  })).sort((a, b) => isRest(a.members) - isRest(b.members) || b.cost - a.cost);
}

/**
 * @param {{cost: number}[]} parts
 * @param {Tile} area
 */
function divide(parts, { x, y, width, height }) {
  const costs = parts.map(({ cost }) => cost);
  return squarify(costs, width, height).map((box) => ({ ...box, x: x + box.x, y: y + box.y }));
}

/** @param {Tile} box */
function placeOf({ x, y, width, height }) {
  return `left:${x / ASPECT}%;top:${y}%;width:${width / ASPECT}%;height:${height}%`;
}
