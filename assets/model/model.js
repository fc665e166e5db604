import { adjacencyOn, degreeOf } from "../layout/adjacency.js";
import { measureGraph } from "../layout/layers.js";
import { openPart } from "./data.js";
import { displayNames, withDisplayNames } from "./display-names.js";
import { Health } from "./health.js";
import { Owners } from "./owners.js";
import { neighbours, twoWayEdges, walk } from "./walk.js";

/** @typedef {"upstream" | "downstream"} Side */

const QUICKLY_MEASURED = 2000;

/** @param {import("./data.js").PageData} data */
export async function openModel(data) {
  const graph = await openPart(data, "graph");
  const model = new Model(data, graph);
  const [part, changes] = await Promise.all([openPart(data, "figures"), openPart(data, "changes")]);
  model.owners = new Owners(await openPart(data, "owners"));
  const { failing, late, stale } = data.about.health ?? {};
  if (failing || late || stale) model.health = new Health(await model.part("health"));
  model.changes = data.about.changes ? withDisplayNames(changes, graph) : null;
  const figures = /** @type {import("./data.js").FiguresPart} */ (part ?? {});
  model.dmlShares = figures.dml_share ?? figures.dml_cru ?? null;
  model.countsQueries = Boolean(figures.query_share) || data.about.cost?.query != null;
  const own_cost = model.dmlShares?.map((cost, table) => {
    const query = model.countsQueries ? (figures.query_share?.[table] ?? null) : 0;
    return cost === null || query === null ? null : cost + query;
  });
  model.figures = { ...figures, own_cost };
  return model;
}

/** A report's tables, edges and figures. A table is its index. Whatever is derived waits for its first use. */
export class Model {
  #data;
  /** @type {Map<string, any>} */
  #derived = new Map();
  /** @type {Partial<Record<Side, import("./walk.js").Reach>>} */
  #lastReach = {};
  /** @type {import("./data.js").FiguresPart} */
  figures = {};
  /** @type {(number | null)[] | null} Each table's part of the DML cost. A five-column cost file has no shares. */
  dmlShares = null;
  /** Whether own cost includes queries. It cannot when the sources do not split their cost by table. */
  countsQueries = true;
  /** @type {import("./changes.js").ChangesPart | null} */
  changes = null;
  owners = new Owners(null);
  health = new Health(null);

  /**
   * @param {import("./data.js").PageData} data
   * @param {import("./data.js").GraphPart} graph
   */
  constructor(data, graph) {
    this.#data = data;
    this.about = data.about;
    this.names = displayNames(graph);
    /** As in the exports, where names that differ only in how the SQL wrote them are the same. */
    this.storedNames = graph.names;
    this.kinds = graph.kinds;
    this.kindNames = graph.kind_names;
    /** Each table that dbt calls something else, and that name. */
    this.modelNames = graph.model_names ?? [];
    /** The dbt folders, and each table's index among them or -1. */
    this.folders = graph.folders ?? null;
    /** The edges that only a script declares. */
    this.declared = new Set(graph.declared);
    /** The edges none of whose runs succeeded. */
    this.failing = new Set(graph.failing);
    const from = new Int32Array(graph.upstreams);
    const to = new Int32Array(from.length);
    for (let table = 0, edge = 0; table < graph.names.length; table++) {
      for (let left = graph.upstream_counts[table]; left > 0; left--) to[edge++] = table;
    }
    /** Edges run from an upstream table to the table that it feeds. */
    this.graph = { count: graph.names.length, from, to };
  }

  /**
   * Computes something once for this report.
   * @template T
   * @param {string} key
   * @param {() => T} compute
   * @returns {T}
   */
  once(key, compute) {
    if (!this.#derived.has(key)) this.#derived.set(key, compute());
    return this.#derived.get(key);
  }

  /**
   * Another part of the data, or null when the report does not have it.
   * @param {string} name
   */
  part(name) {
    return this.once(`part ${name}`, () => openPart(this.#data, name));
  }

  /** @param {string} name */
  hasPart(name) {
    return Boolean(this.#data.parts[name]);
  }

  /** The shape, unless measuring it now would hold up a click. */
  get shapeIfQuick() {
    return this.#derived.has("shape") || this.graph.count <= QUICKLY_MEASURED ? this.shape : null;
  }

  /** Each table's layer and subgraph, and how many there are. */
  get shape() {
    return this.once("shape", () => measureGraph(this.graph));
  }

  get foldedNames() {
    return this.once("foldedNames", () => this.names.map((name) => name.toLowerCase()));
  }

  /** 1 for each edge whose reverse exists too. */
  get twoWay() {
    return this.once("twoWay", () => twoWayEdges(this.adjacency("upstream"), this.adjacency("downstream")));
  }

  /** The kinds that this report has. */
  get kindsPresent() {
    return this.once("kindsPresent", () => this.kindNames.filter((_, kind) => this.kinds.includes(kind)));
  }

  /**
   * The table of this name in any letter case, or -1.
   * @param {string} name
   */
  indexOf(name) {
    if (!name) return -1;
    const exact = this.names.indexOf(name);
    return exact >= 0 ? exact : this.foldedNames.indexOf(name.toLowerCase());
  }

  /** @param {number} table */
  kindOf(table) {
    return this.kindNames[this.kinds[table]];
  }

  /**
   * The edge from one table to another, or -1.
   * @param {number} from
   * @param {number} to
   */
  edgeBetween(from, to) {
    const upstream = this.adjacency("upstream");
    const at = neighbours(upstream, to).indexOf(from);
    return at < 0 ? -1 : upstream.edge[upstream.start[to] + at];
  }

  /** @param {Side} side */
  adjacency(side) {
    return this.once(side, () => adjacencyOn(side, this.graph));
  }

  /**
   * @param {number} table
   * @param {Side} side
   */
  degree(table, side) {
    return degreeOf(this.adjacency(side), table);
  }

  /**
   * Every table on one side of a table. The last answer is kept, since the graph and the panel both ask.
   * @param {number} table
   * @param {Side} side
   */
  reach(table, side) {
    const last = this.#lastReach[side];
    const reach = last?.origin === table ? last : walk(this.adjacency(side), table);
    this.#lastReach[side] = reach;
    return reach;
  }

  /**
   * A figure of model/figures.js, or null when it is unknown.
   * @param {string} key
   * @param {number} table
   * @returns {number | null}
   */
  figure(key, table) {
    if (key === "cumulative_cost" && !(key in this.figures)) return this.#cumulativeCost(table);
    return this.figures[key]?.[table] ?? null;
  }

  /**
   * Plain CSV files do not carry it.
   * @param {number} table
   */
  #cumulativeCost(table) {
    const shares = this.dmlShares;
    if (!shares) return null;
    const { tables } = this.reach(table, "upstream");
    if (shares[table] === null || tables.some((upstream) => shares[upstream] === null)) return null;
    return tables.reduce((sum, upstream) => sum + (shares[upstream] ?? 0), shares[table] ?? 0);
  }
}
