/**
 * The part `tag_flow`, as docs/page-data.md describes it.
 * @typedef {object} TagFlowPart
 * @property {{tables: number[], columns: number[], names: string[], values: (string | null)[],
 *   previous: (number | null)[], through_hidden: number[]} | null} inherited
 * @property {{columns: number[], names: string[]} | null} masked
 * @property {{tables: number[], names: string[], values: (string | null)[]} | null} data_tags
 * @property {{upstreams: number[], tables: number[], reasons: string[]} | null} untraced
 */

/** In a path, stands for tables that the report leaves out. */
export const LEFT_OUT = -1;

/**
 * @param {string} name
 * @param {string | null} value
 */
export function tagLabel(name, value) {
  return value === null ? name : `${name}=${value}`;
}

/**
 * Unpacks the inherited tags, once. An older report has none.
 * @param {import("./model.js").Model} model
 * @returns {Promise<TagFlow>}
 */
export function openTagFlow(model) {
  return model.once("tag flow", async () => new TagFlow(await model.part("tag_flow")));
}

/** The tags that columns inherit, and the paths by which they came. */
export class TagFlow {
  #part;
  /** @type {Map<number, Map<string, number>> | null} */
  #indexed = null;

  /**
   * For each column, the row of each tag that it inherits. A table's panel does without it.
   * @returns {Map<number, Map<string, number>>}
   */
  get #rows() {
    if (this.#indexed) return this.#indexed;
    const [inherited, byColumn] = [this.#part?.inherited, new Map()];
    inherited?.columns.forEach((column, at) => {
      const rows = byColumn.get(column) ?? new Map();
      byColumn.set(column, rows.set(tagLabel(inherited.names[at], inherited.values[at]), at));
    });
    this.#indexed = byColumn;
    return byColumn;
  }

  /** @type {Map<number, string[]>} */
  #masked = new Map();

  /** @param {TagFlowPart | null} part */
  constructor(part) {
    this.#part = part;
    const masked = part?.masked;
    masked?.columns.forEach((column, at) => {
      this.#masked.set(column, [...this.maskedAt(column), masked.names[at]]);
    });
  }

  /** @param {number} column */
  inheritedBy(column) {
    return [...(this.#rows.get(column)?.keys() ?? [])];
  }

  /**
   * The tags that any of a table's columns inherit.
   * @param {number} table
   */
  inheritedIn(table) {
    const inherited = this.#part?.inherited;
    const tags = new Set();
    // The rows are in the order of their columns, so a table's rows are together.
    for (let at = inherited?.tables.indexOf(table) ?? -1; inherited?.tables[at] === table; at++)
      tags.add(tagLabel(inherited.names[at], inherited.values[at]));
    return /** @type {string[]} */ ([...tags]).sort();
  }

  /**
   * The names of the tags that stop at a column.
   * @param {number} column
   */
  maskedAt(column) {
    return this.#masked.get(column) ?? [];
  }

  /** @param {string} tag */
  columnsInheriting(tag) {
    return [...this.#rows].filter(([, rows]) => rows.has(tag)).map(([column]) => column);
  }

  /** @param {string} tag */
  columnsMasking(tag) {
    const name = tag.split("=")[0].toLowerCase();
    return [...this.#masked.keys()].filter((column) =>
      this.maskedAt(column).some((other) => other.toLowerCase() === name),
    );
  }

  /**
   * Whether a table's columns inherit this tag of the table.
   * @param {number} table
   * @param {string} tag
   */
  passesOn(table, tag) {
    const tags = this.#part?.data_tags;
    return Boolean(
      tags?.tables.some((each, at) => each === table && tagLabel(tags.names[at], tags.values[at]) === tag),
    );
  }

  /**
   * The columns that a tag passed through, from where it is set to `column`. The list may hold LEFT_OUT.
   * @param {number} column
   * @param {string} tag
   */
  path(column, tag) {
    const inherited = this.#part?.inherited;
    const path = [column];
    let row = this.#rows.get(column)?.get(tag);
    // No path is longer than the number of columns, unless the data is damaged.
    for (let steps = 0; inherited && row !== undefined && steps <= this.#rows.size; steps++) {
      const previous = inherited.previous[row];
      if (inherited.through_hidden[row]) path.push(LEFT_OUT);
      if (previous === null) break;
      path.push(previous);
      row = this.#rows.get(previous)?.get(tag);
    }
    return path.reverse();
  }

  /**
   * The edges out of these tables on which data may flow that no column edge shows.
   * @param {Set<number>} tables
   */
  untracedFrom(tables) {
    const edges = this.#part?.untraced;
    return (edges?.upstreams ?? []).flatMap((upstream, at) =>
      edges && tables.has(upstream) ? [{ upstream, table: edges.tables[at], reason: edges.reasons[at] }] : [],
    );
  }
}
