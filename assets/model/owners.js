/** @typedef {{names: string[], tables: number[]}} OwnersPart */

/** What the page calls the tables that have no owner. */
export const NO_OWNER = "No owner";

/** Who owns each table. An owner is its index in `names`, and -1 stands for none. */
export class Owners {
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
}
