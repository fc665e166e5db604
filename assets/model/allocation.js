// Traces allocated cost through the report's tables. The build decides how each table splits its cost.

/**
 * @typedef {object} CostGroup
 * @property {string} name
 * @property {"group" | "none" | "rest" | "unattributed"} kind
 * @property {number | null} tables
 * @property {number | null} own_cost
 * @property {number | null} allocated_cost
 * @property {number | null} tables_of_unknown_cost
 */

/** @typedef {{rows: CostGroup[], row_of: number[]}} Grouping */
/** @typedef {{ways: number[], keepers: number[], cycles: number[][]}} Splits */
/** @typedef {{groups: Record<string, Grouping>, splits: Splits | null}} AllocationPart */
/** @typedef {import("./model.js").Model} Model */

/**
 * @param {Model} model
 * @param {Splits} splits
 */
export function allocationOf(model, splits) {
  return model.once("allocation", () => new Allocation(model, splits));
}

export class Allocation {
  #splits;
  #dml;
  #allocated;
  /** The table that stands for each table: itself, or the first of its cycle. */
  #head;
  #edges;

  /**
   * @param {Model} model
   * @param {Splits} splits
   */
  constructor(model, splits) {
    this.#splits = splits;
    this.#dml = model.dmlShares ?? [];
    this.#allocated = model.figures.allocated_cost ?? [];
    this.#head = new Int32Array(model.graph.count).map((_, table) => table);
    for (const cycle of splits.cycles) for (const table of cycle) this.#head[table] = cycle[0];
    this.#edges = edgesUpstreamFirst(model, this.#head);
  }

  /**
   * For each table, how much of its DML cost ends up in the allocated cost of the chosen tables.
   * @param {(table: number) => boolean} isChosen
   */
  sourcesOf(isChosen) {
    const [head, { from, to }, { ways }] = [this.#head, this.#edges, this.#splits];
    // For each table, how many of the equal parts of its cost reach the chosen tables.
    const parts = new Float64Array(head.length);
    for (let table = 0; table < head.length; table++) {
      if (isChosen(table)) parts[head[table]] += this.#partsKept(table);
    }
    for (let edge = from.length - 1; edge >= 0; edge--) parts[from[edge]] += parts[to[edge]] / ways[to[edge]];
    const costs = new Float64Array(head.length);
    for (let table = 0; table < head.length; table++) {
      if (parts[head[table]]) costs[table] = ((this.#dml[table] ?? 0) * parts[head[table]]) / ways[table];
    }
    return costs;
  }

  /**
   * For each table, how much of the chosen tables' DML cost ends up in its allocated cost.
   * @param {(table: number) => boolean} isChosen
   */
  consumersOf(isChosen) {
    const [head, { from, to }, { ways }] = [this.#head, this.#edges, this.#splits];
    const received = new Float64Array(head.length);
    for (let table = 0; table < head.length; table++) {
      if (isChosen(table)) received[head[table]] += this.#dml[table] ?? 0;
    }
    for (let edge = 0; edge < from.length; edge++)
      received[to[edge]] += received[from[edge]] / ways[from[edge]];
    return received.map((_, table) => (received[head[table]] / ways[table]) * this.#partsKept(table));
  }

  /**
   * Nothing is traced to a table whose allocated cost is unknown.
   * @param {number} table
   */
  #partsKept(table) {
    const keepers = this.#splits.keepers[table];
    return keepers && this.#allocated[table] != null ? 1 / keepers : 0;
  }
}

/**
 * The edges that carry cost, with each cycle as one table. Every edge into a table comes before those out of it.
 * @param {Model} model
 * @param {Int32Array} head
 */
function edgesUpstreamFirst({ graph, declared }, head) {
  // Each table's outgoing edges, as a linked list, and the number of its incoming edges.
  const first = new Int32Array(graph.count).fill(-1);
  const next = new Int32Array(graph.from.length);
  const waiting = new Int32Array(graph.count);
  for (let edge = 0; edge < next.length; edge++) {
    const source = head[graph.from[edge]];
    const target = head[graph.to[edge]];
    if (source === target || declared.has(edge)) continue;
    next[edge] = first[source];
    first[source] = edge;
    waiting[target]++;
  }
  /** @type {Record<"from" | "to", number[]>} */
  const edges = { from: [], to: [] };
  const lastSource = new Int32Array(graph.count).fill(-1);
  const ready = Array.from(head.keys()).filter((table) => !waiting[table]);
  for (const source of ready) {
    for (let edge = first[source]; edge >= 0; edge = next[edge]) {
      const target = head[graph.to[edge]];
      if (--waiting[target] === 0) ready.push(target);
      // Several edges to or from one cycle count as one.
      if (lastSource[target] === source) continue;
      lastSource[target] = source;
      edges.from.push(source);
      edges.to.push(target);
    }
  }
  return edges;
}

/**
 * The cost of a table's queries, which it always keeps.
 * @param {Model} model
 * @param {number} table
 */
export function queryCostKept(model, table) {
  return model.figures.allocated_cost?.[table] == null ? 0 : (model.figures.query_share?.[table] ?? 0);
}

/**
 * What is left of a total after its traced part, or 0 if that is only the rounding of the stored figures.
 * @param {number} total
 * @param {number} traced
 */
export function untraced(total, traced) {
  return total - traced > 1e-5 + total * 1e-4 ? total - traced : 0;
}
