/**
 * Every table in the order of a figure: equal values by name, and unknown ones last.
 * @param {import("../../model/model.js").Model} model
 * @param {string} key A key of the model's figures, or "name".
 * @param {boolean} descending
 */
export function tablesBy(model, key, descending) {
  return model.once(`tables by ${key} ${descending}`, () => {
    const { count } = model.graph;
    const order = new Int32Array(count);
    const values = model.figures[key];
    if (!values) return order.map((_, place) => (descending ? count - 1 - place : place));

    // A sort with no comparator is several times quicker, so each index rides in its value's last bits.
    const mask = 2 ** Math.ceil(Math.log2(count + 1)) - 1;
    const keys = new Float64Array(count);
    const words = new Int32Array(keys.buffer);
    for (let table = 0; table < count; table++) {
      keys[table] = values[table] ?? (descending ? -Number.MAX_VALUE : Number.MAX_VALUE);
      words[2 * table] = (words[2 * table] & ~mask) | (descending ? mask - table : table);
    }
    keys.sort();
    if (descending) keys.reverse();
    for (let place = 0; place < count; place++) {
      order[place] = descending ? mask - (words[2 * place] & mask) : words[2 * place] & mask;
    }
    return order;
  });
}
