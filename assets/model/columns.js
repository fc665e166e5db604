import { splitName } from "../core/format.js";
import { t } from "../core/text.js";
import { adjacencyOn, startsOf } from "../layout/adjacency.js";
import { displayNames } from "./display-names.js";

/** @typedef {import("./model.js").Model} Model */

/** The name of the column that stands for a table's rows. */
export const ROWS = "";

/**
 * Unpacks the report's columns, once. Only what shows columns may ask, as the part can be very large.
 * @param {Model} model
 * @returns {Promise<Columns>}
 */
export function openColumns(model) {
  return model.once("columns", async () => new Columns(await model.part("columns")));
}

/**
 * The group of each item in a flat list.
 * @param {Int32Array} start
 */
function ownersOf(start) {
  const owners = new Int32Array(start[start.length - 1]);
  for (let group = 0; group + 1 < start.length; group++) owners.fill(group, start[group], start[group + 1]);
  return owners;
}

/** Every column and the edges among them. A column is its index. */
export class Columns {
  #part;
  /** @type {Partial<Record<import("./model.js").Side, import("../layout/adjacency.js").Adjacency>>} */
  #adjacency = {};

  /** @param {import("./data.js").ColumnsPart} part */
  constructor(part) {
    this.#part = part;
    this.names = displayNames(part);
    this.start = startsOf(part.counts);
    this.tableOf = ownersOf(this.start);
    this.inferred = new Set(part.inferred);
    this.expressions = part.expressions;
    this.indirect = part.indirect;
    this.from = new Int32Array(part.upstreams);
    this.edgeStart = startsOf(part.upstream_counts);
    this.to = ownersOf(this.edgeStart);
  }

  /** @param {import("./model.js").Side} side */
  adjacency(side) {
    this.#adjacency[side] ??= adjacencyOn(side, { count: this.names.length, from: this.from, to: this.to });
    return this.#adjacency[side];
  }

  /**
   * A table's columns, without the one that stands for its rows.
   * @param {number} table
   */
  of(table) {
    const [first, end] = this.start.subarray(table, table + 2);
    return Array.from({ length: end - first }, (_, at) => first + at).filter(
      (column) => !this.isRows(column),
    );
  }

  /**
   * A table's column of this name in any letter case, or -1.
   * @param {number} table
   * @param {string} name
   */
  find(table, name) {
    const names = this.names.slice(this.start[table], this.start[table + 1]);
    const exact = names.indexOf(name);
    const at = exact >= 0 ? exact : names.findIndex((other) => other.toLowerCase() === name.toLowerCase());
    return at < 0 ? -1 : this.start[table] + at;
  }

  /** @param {number} column */
  edgesInto(column) {
    const [first, end] = this.edgeStart.subarray(column, column + 2);
    return Array.from({ length: end - first }, (_, at) => first + at);
  }

  /**
   * @param {number} from
   * @param {number} to
   * @param {boolean} indirect
   */
  edgeBetween(from, to, indirect) {
    return this.edgesInto(to).find((edge) => this.from[edge] === from && this.indirect[edge] === +indirect);
  }

  /**
   * Such as "orders.price".
   * @param {Model} model
   * @param {number} column
   */
  shortName(model, column) {
    return `${splitName(model.names[this.tableOf[column]]).short}.${this.label(column)}`;
  }

  /** @param {number} column */
  type(column) {
    return this.#part.types?.[column] ?? "";
  }

  /** @param {number} column */
  description(column) {
    return this.#part.descriptions?.[column] ?? "";
  }

  /**
   * Whether there are columns here, and all are inferred, so that it can be said once.
   * @param {number[]} held
   */
  allInferred(held) {
    const named = held.filter((column) => !this.isRows(column));
    return named.length > 0 && named.every((column) => this.inferred.has(column));
  }

  /** @param {number} column */
  isRows(column) {
    return this.names[column] === ROWS;
  }

  /** @param {number} column */
  label(column) {
    return this.isRows(column) ? t("trace.rows") : this.names[column];
  }

  /**
   * Empty for a plain copy, and null when the report leaves it out.
   * @param {number} edge
   */
  expression(edge) {
    return this.expressions[this.#part.expression_ids[edge]];
  }
}
