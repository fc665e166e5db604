import { tagLabel } from "./tag-flow.js";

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
  #part;

  /** @param {import("./data.js").TagsPart | null} part */
  constructor(part) {
    this.#part = part;
    part?.names.forEach((name, at) => {
      const [column, value] = [part.columns[at], part.values[at]];
      const lists = column === null ? this.#byTable : this.#byColumn;
      const key = column ?? part.tables[at];
      const list = lists.get(key) ?? [];
      list.push(tagLabel(name, value));
      lists.set(key, list);
    });
  }

  /** @param {number} table */
  ofTable(table) {
    return this.#byTable.get(table) ?? [];
  }

  /**
   * The own tags of any of a table's columns.
   * @param {number} table
   */
  inColumnsOf(table) {
    const columns = this.#part?.columns.filter((_, at) => this.#part?.tables[at] === table) ?? [];
    return [...new Set(columns.flatMap((column) => (column === null ? [] : this.ofColumn(column))))].sort();
  }

  /**
   * The tables and the columns that have a tag as their own.
   * @param {string} tag
   */
  holdersOf(tag) {
    const [tables, columns] = [this.#byTable, this.#byColumn].map((lists) =>
      [...lists].filter(([, tags]) => tags.includes(tag)).map(([holder]) => holder),
    );
    return { tables, columns };
  }

  /** @param {number} column */
  ofColumn(column) {
    return this.#byColumn.get(column) ?? [];
  }
}
