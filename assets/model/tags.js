/**
 * Unpacks the report's tags, once. A report that has no such part has no tags.
 * @param {import("./model.js").Model} model
 * @returns {Promise<Tags>}
 */
export function openTags(model) {
  return model.once("tags", async () => new Tags(await model.part("tags")));
}

/** The tags of tables and columns, each as `name` or `name=value`. */
export class Tags {
  /** @type {Map<number, string[]>} */
  #byTable = new Map();
  /** @type {Map<number, string[]>} */
  #byColumn = new Map();

  /** @param {import("./data.js").TagsPart | null} part */
  constructor(part) {
    part?.names.forEach((name, at) => {
      const [column, value] = [part.columns[at], part.values[at]];
      const lists = column === null ? this.#byTable : this.#byColumn;
      const key = column ?? part.tables[at];
      const list = lists.get(key) ?? [];
      list.push(value === null ? name : `${name}=${value}`);
      lists.set(key, list);
    });
  }

  /** @param {number} table */
  ofTable(table) {
    return this.#byTable.get(table) ?? [];
  }

  /** @param {number} column */
  ofColumn(column) {
    return this.#byColumn.get(column) ?? [];
  }
}
