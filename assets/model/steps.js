// How each column edge is made: its kind, its steps and its statements. Older reports have none of these.

import { startsOf } from "../layout/adjacency.js";
import { openColumns } from "./columns.js";

/** @typedef {import("./model.js").Model} Model */
/** @typedef {import("./data.js").StepsPart} StepsPart */
/** @typedef {import("../sql/statement.js").Statement} Statement */
/** @typedef {"copied" | "renamed" | "computed" | "aggregated"} Transform */

/**
 * @typedef {object} Step
 * @property {string} kind
 * @property {string} name Of its CTE, temporary table or variable. It may be empty.
 * @property {string} column
 * @property {string | null} expression
 * @property {Transform | null} transform
 * @property {Step[]} inputSteps
 * @property {number[]} inputColumns
 * @property {number} edge One of the column edges that it belongs to.
 * @property {Statement} statement
 * @property {[number, number] | null} fileLines Its first and last line in the file.
 * @property {[number, number] | null} textLines The same in the statement's text.
 */

/**
 * How one statement fills a column.
 * @typedef {object} Derivation
 * @property {Step[]} steps Each after its inputs.
 * @property {Statement[]} statements Those that fill temporary tables on the way, and then the statement itself.
 * @property {[number, number][]} resultLines Where the last statement gives the column its value.
 */

/** @type {Transform[]} From the least change to the most. */
export const TRANSFORMS = ["copied", "renamed", "computed", "aggregated"];

/**
 * @param {Model} model
 * @returns {Promise<Steps>}
 */
export function openSteps(model) {
  return model.once("steps", async () => {
    const [columns, part] = await Promise.all([openColumns(model), model.part("steps")]);
    return new Steps(model, columns, part);
  });
}

/**
 * A statement of the `sql` part, after those that fill its temporary tables and variables.
 * @param {import("./data.js").SqlPart} sql
 * @param {StepsPart | null} steps
 * @param {number} statement
 */
export function statementsOnTheWay(sql, steps, statement) {
  const earlier = steps?.earlier_statements?.[statement]?.map((at) => statementAt(steps.earlier, at)) ?? [];
  return [...earlier, statementAt(sql, statement)];
}

/**
 * @param {import("./data.js").Statements} part
 * @param {number} at
 * @returns {Statement}
 */
function statementAt(part, at) {
  return {
    source: part.sources[at],
    line: part.lines[at],
    routine: part.routines[at],
    text: part.texts[at],
    link: part.links?.[at],
    user: part.users?.[at],
    withheld: part.withheld?.[at],
  };
}

/**
 * @param {import("./data.js").Expressions} rows
 * @param {number} at
 */
function linesAt({ lines, line_counts, marks, mark_counts }, at) {
  /** @type {(first: number | null, count: number | null) => [number, number] | null} */
  const range = (first, count) => (first ? [first, first + (count ?? 1) - 1] : null);
  return { fileLines: range(lines[at], line_counts[at]), textLines: range(marks[at], mark_counts[at]) };
}

export class Steps {
  #model;
  #columns;
  #part;
  #hopStart;

  /**
   * @param {Model} model
   * @param {import("./columns.js").Columns} columns
   * @param {StepsPart | null} part
   */
  constructor(model, columns, part) {
    this.#model = model;
    this.#columns = columns;
    this.#part = part;
    this.#hopStart = startsOf(part?.hop_counts ?? []);
  }

  /**
   * What a column edge does to the value. Its statements or UNION branches may differ. Empty if unknown.
   * @param {number} edge
   */
  transforms(edge) {
    const found = this.#hopsOf(edge).map((hop) => this.#part?.hops.transforms[hop]);
    return TRANSFORMS.filter((transform) => found.includes(transform));
  }

  /**
   * The steps of some edges into one column, for each statement that makes them.
   * @param {number[]} edges
   * @param {number} [upstream] Keeps only the steps that this column passes through.
   * @returns {Promise<Derivation[]>}
   */
  async derivations(edges, upstream) {
    const part = this.#part;
    const sql = part && edges.length > 0 && (await this.#model.part("sql"));
    if (!part || !sql) return [];
    /** @type {Map<number, {hop: number, edge: number}[]>} */
    const byStatement = new Map();
    for (const edge of edges) {
      for (const hop of this.#hopsOf(edge)) {
        const statement = part.hops.statements[hop];
        if (statement === null) continue;
        if (!byStatement.has(statement)) byStatement.set(statement, []);
        byStatement.get(statement)?.push({ hop, edge });
      }
    }
    return [...byStatement]
      .sort(([a], [b]) => a - b)
      .map(([statement, hops]) => {
        const statements = statementsOnTheWay(sql, part, statement);
        const steps = [
          ...this.#storedSteps(part, hops, statements, upstream),
          ...this.#loneSteps(part, hops, statements[statements.length - 1]),
        ];
        const lines = hops.map(({ hop }) => linesAt(part.hops, hop).textLines);
        return { steps, statements, resultLines: lines.filter((range) => range !== null) };
      });
  }

  /**
   * Visits each step once, however many paths share it.
   * @param {StepsPart} part
   * @param {{hop: number, edge: number}[]} hops
   * @param {Statement[]} statements
   * @param {number} [upstream]
   */
  #storedSteps(part, hops, statements, upstream) {
    const rows = part.steps;
    /** @type {Map<number, number>} */
    const edgeOfStep = new Map();
    for (const { hop, edge } of hops) {
      const last = part.hops.steps[hop];
      if (last !== null) edgeOfStep.set(last, edge);
    }
    // The loop takes in what it adds.
    for (const [at, edge] of edgeOfStep) for (const input of rows.inputs[at]) edgeOfStep.set(input, edge);
    const edgeFrom = new Map(hops.map(({ edge }) => [this.#columns.from[edge], edge]));
    /** @type {Map<number, Step>} */
    const made = new Map();
    /** @type {Set<Step>} */
    const kept = new Set();
    for (const [at, edge] of [...edgeOfStep].sort(([a], [b]) => a - b)) {
      const earlier = rows.earlier[at];
      const position = earlier === null ? -1 : part.earlier_statements[rows.statements[at]].indexOf(earlier);
      const inputSteps = rows.inputs[at].flatMap((input) => made.get(input) ?? []);
      const inputColumns = rows.input_columns[at];
      const step = {
        kind: rows.kinds[at],
        name: rows.names[at],
        column: rows.columns[at],
        expression: this.#expression(part, rows.expression_ids[at]),
        transform: rows.transforms[at],
        inputSteps,
        inputColumns,
        edge: edgeFrom.get(inputColumns[0]) ?? inputSteps[0]?.edge ?? edge,
        statement: /** @type {Statement} */ (statements.at(position)),
        ...linesAt(rows, at),
      };
      made.set(at, step);
      const onPath = upstream === undefined || inputColumns.includes(upstream);
      if (onPath || inputSteps.some((input) => kept.has(input))) kept.add(step);
    }
    return kept;
  }

  /**
   * A plain copy, or an expression in the final select alone, is stored only with its edges. Here it becomes a step.
   * @param {StepsPart} part
   * @param {{hop: number, edge: number}[]} hops
   * @param {Statement} statement
   */
  #loneSteps(part, hops, statement) {
    const rows = part.hops;
    /** @type {Map<string, Step>} */
    const steps = new Map();
    for (const { hop, edge } of hops) {
      if (rows.steps[hop] !== null) continue;
      const expression = this.#expression(part, rows.expression_ids[hop]);
      const key = expression ? `${rows.lines[hop]} ${expression}` : `hop ${hop}`;
      const step = steps.get(key) ?? {
        kind: this.#columns.indirect[edge] ? "indirect" : "select",
        name: "",
        column: this.#columns.label(this.#columns.to[edge]),
        expression,
        transform: rows.transforms[hop],
        inputSteps: [],
        inputColumns: [],
        edge,
        statement,
        ...linesAt(rows, hop),
      };
      steps.set(key, step);
      step.inputColumns.push(this.#columns.from[edge]);
    }
    return [...steps.values()].sort((a, b) => (a.fileLines?.[0] ?? 0) - (b.fileLines?.[0] ?? 0));
  }

  /** @param {number} edge */
  #hopsOf(edge) {
    if (!this.#part || edge < 0) return [];
    const [first, end] = this.#hopStart.subarray(edge, edge + 2);
    return Array.from({ length: end - first }, (_, at) => first + at);
  }

  /**
   * @param {StepsPart} part
   * @param {number} id
   */
  #expression(part, id) {
    const shared = this.#columns.expressions;
    return id < shared.length ? shared[id] : part.expressions[id - shared.length];
  }
}

/**
 * The statements that make an edge between tables, as indexes into the `sql` part.
 * @param {import("./model.js").Model} model
 * @param {import("./data.js").SqlPart | null} sql
 * @param {number} edge
 */
export function statementsOfEdge(model, sql, edge) {
  if (!sql) return [];
  const start = model.once("statementStarts", () => startsOf(sql.statement_counts));
  return sql.statements.slice(start[edge], start[edge + 1]);
}
