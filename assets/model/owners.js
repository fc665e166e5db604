import { t } from "../core/text.js";

/** @typedef {{names: string[], people: number[] | null, tables: number[]}} OwnersPart */

/** What the page calls the tables that have no owner. */
export const NO_OWNER = t("owner.none");
/** This many owners have a colour of their own, and the rest share one more. */
export const OWNER_COLOURS = 8;

/** Who owns each table. An owner is its index in `names`, and -1 stands for none. */
export class Owners {
  /** @type {{name: string, count: number}[] | undefined} */
  #bySize;

  /** @param {OwnersPart | null} part */
  constructor(part) {
    /** Sorted. It is empty if the report knows of no owner, and no table is then called unowned. */
    this.names = part?.names ?? [];
    this.tables = part?.tables ?? [];
  }

  /**
   * The name of a table's owner, or null.
   * @param {number} table
   * @returns {string | null}
   */
  of(table) {
    return this.names[this.tables[table]] ?? null;
  }

  /** Each owner and how many tables it has, largest first. */
  get bySize() {
    if (!this.#bySize) {
      const owners = this.names.map((name) => ({ name, count: 0 }));
      for (const owner of this.tables) if (owner >= 0) owners[owner].count++;
      this.#bySize = owners.sort((a, b) => b.count - a.count);
    }
    return this.#bySize;
  }

  get unownedCount() {
    return this.bySize.reduce((left, { count }) => left - count, this.tables.length);
  }
}

/**
 * Whether the URL groups tables by owner, in a report that has owners.
 * @param {import("../app.js").App} app
 */
export function groupsByOwner({ model, store }) {
  return store.get("group") === "owner" && model.owners.names.length > 0;
}

/**
 * The stretches of tables that share an owner, in the form of `schemaRuns`. The owner "" stands for none.
 * @param {import("./model.js").Model} model
 */
export function ownerRuns(model) {
  return model.once("ownerRuns", () => {
    const { owners } = model;
    /** @type {import("./schemas.js").Run[]} */
    const runs = [];
    owners.tables.forEach((owner, table) => {
      if (owner === owners.tables[table - 1]) runs[runs.length - 1].end++;
      else runs.push({ schema: owners.of(table) ?? "", first: table, end: table + 1 });
    });
    return runs;
  });
}
