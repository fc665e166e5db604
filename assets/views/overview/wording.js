import { formatCost, formatCount, plural, splitName } from "../../core/format.js";
import { NO_OWNER } from "../../model/owners.js";
import { kindLabel } from "../../ui/table-facts.js";

/** @typedef {import("./warehouse.js").Area} Area */
/** @typedef {import("./warehouse.js").Member} Member */
/** @typedef {import("./warehouse.js").Warehouse} Warehouse */

/** @type {Record<string, string>} */
const NOUNS = { kafka: "topic", volume: "volume", path: "path", dashboard: "dashboard" };

/**
 * @param {Warehouse} warehouse
 * @param {Member} member
 */
export function titleOf({ model, database }, member) {
  if (typeof member === "number") return splitName(model.names[member]).short;
  const { id, kind, schemas } = member;
  if (member.byOwner) return schemas ? "All owners" : id || NO_OWNER;
  if (id === "*") return "All schemas";
  if (/^(KAFKA|VOLUME)(\.\*)?$/.test(id)) return `${kindLabel(kind)}s`;
  const short = database && id !== `${database}.*` && id.startsWith(`${database}.`);
  const title = short ? id.slice(database.length + 1) : id;
  return (schemas ? title.replace(/\.\*$/, "") : title) || "No schema";
}

/**
 * "12 schemas · 1,200 tables".
 * @param {Area} area
 */
export function contentsOf({ schemas, count, kind, byOwner }) {
  const tables = plural(count, NOUNS[kind] ?? "table");
  if (schemas && byOwner) return `${plural(schemas.filter(({ id }) => id).length, "owner")} · ${tables}`;
  return schemas ? `${plural(schemas.length, "schema")} · ${tables}` : tables;
}

/**
 * "12.4 CRU". Empty when the report has no such figure.
 * @param {Warehouse} warehouse
 * @param {Member} member
 */
export function costOf({ model, colours, hasCost }, member) {
  if (typeof member === "number") return colours().label(member);
  return hasCost ? formatCost(member.size, model.about) : "";
}

/**
 * An area's share of all tables' cost, or of their number.
 * @param {Warehouse} warehouse
 * @param {Area} area
 */
export function shareOf({ total }, { size }) {
  const percent = (100 * size) / total;
  if (percent > 0 && percent < 0.1) return "<0.1%";
  return `${Number(percent.toFixed(percent < 10 || percent > 99 ? 1 : 0))}%`;
}

/**
 * What the members of an area are called, in the singular.
 * @param {Member[]} members
 */
export function nounOf(members) {
  if (typeof members[0] === "number") return "table";
  if (members[0]?.byOwner) return "owner";
  return members.some((member) => typeof member !== "number" && member.schemas) ? "group" : "schema";
}

/**
 * What a card outside the open area is called.
 * @param {Warehouse} warehouse
 * @param {Area} open
 * @param {import("./flows.js").Neighbour[]} merged
 */
export function neighbourTitle(warehouse, open, merged) {
  if (merged.length > 1) return `${formatCount(merged.length)} others`;
  const [{ area }] = merged;
  if (area !== open) return titleOf(warehouse, area);
  return open.id === "*"
    ? `Other ${open.byOwner ? "owners" : "schemas"}`
    : `Rest of ${titleOf(warehouse, area)}`;
}
