import { indexes } from "../layout/adjacency.js";

/**
 * Tables in the order of a value, with ties in their given order and unknown values last.
 * @param {Int32Array} tables
 * @param {ArrayLike<number | null>} values By table. None is negative.
 * @param {boolean} descending
 * @returns {Int32Array}
 */
function sortedBy(tables, values, descending) {
  // A sort with no comparator is ten times faster, so each table's position is stored in its value's last bits.
  const mask = 2 ** Math.ceil(Math.log2(tables.length + 1)) - 1;
  const keys = new Float64Array(tables.length);
  const words = new Int32Array(keys.buffer);
  for (let at = 0; at < tables.length; at++) {
    keys[at] = values[tables[at]] ?? (descending ? -Number.MAX_VALUE : Number.MAX_VALUE);
    // The order is reversed below if it is descending, and a negative key falls as its last bits rise.
    words[2 * at] = (words[2 * at] & ~mask) | (descending && keys[at] >= 0 ? mask - at : at);
  }
  keys.sort();
  if (descending) keys.reverse();
  const sorted = new Int32Array(tables.length);
  for (let rank = 0; rank < sorted.length; rank++) {
    const bits = words[2 * rank] & mask;
    sorted[rank] = tables[descending && keys[rank] >= 0 ? mask - bits : bits];
  }
  return sorted;
}

/**
 * @param {Int32Array} tables
 * @param {ArrayLike<number | null> | null | undefined} values By table. With none, the order stays.
 */
export function largestFirst(tables, values) {
  return values ? sortedBy(tables, values, true) : tables;
}

/**
 * Every table in the order of a figure.
 * @param {import("./model.js").Model} model
 * @param {string} key A key of the model's figures, or "name".
 * @param {boolean} descending
 */
export function tablesBy(model, key, descending) {
  return model.once(`tables by ${key} ${descending}`, () => {
    const [byName, values] = [indexes(model.graph.count), model.figures[key]];
    if (values) return sortedBy(byName, values, descending);
    return descending ? byName.reverse() : byName;
  });
}

/**
 * The few tables with the largest values above zero, largest first, in one pass.
 * @param {ArrayLike<number>} tables
 * @param {ArrayLike<number | null>} values By table.
 * @param {number} most
 */
export function largestFew(tables, values, most) {
  /** @param {number} table */
  const value = (table) => values[table] ?? 0;
  /** @type {number[]} */
  const best = [];
  for (let place = 0, least = 0; place < tables.length; place++) {
    if (!((values[tables[place]] ?? 0) > least)) continue;
    best.push(tables[place]);
    best.sort((a, b) => value(b) - value(a)).splice(most);
    if (best.length === most) least = value(best[most - 1]);
  }
  return best;
}
