import { formatCost, lowerBound, splitName } from "../../core/format.js";
import { t } from "../../core/text.js";
import { NO_OWNER } from "../../model/owners.js";

/** @typedef {import("./warehouse.js").Area} Area */
/** @typedef {import("./warehouse.js").Member} Member */
/** @typedef {import("./warehouse.js").Warehouse} Warehouse */

/** @type {Record<string, string>} The text that counts each kind of table. */
const KIND_COUNTS = {
  kafka: "map.topics",
  volume: "map.volumes",
  path: "map.paths",
  dashboard: "map.dashboards",
};

/** The text for each thing that an area can open into. */
export const MEMBER_TEXT = {
  table: { count: "map.tables", heading: "map.tablesBy", next: "map.nextTables" },
  schema: { count: "map.schemas", heading: "map.schemasBy", next: "map.nextSchemas" },
  folder: { count: "map.folders", heading: "map.foldersBy", next: "map.nextFolders" },
  group: { count: "map.groups", heading: "map.groupsBy", next: "map.nextGroups" },
  owner: { count: "map.owners", heading: "map.ownersBy", next: "map.nextOwners" },
};

/**
 * @param {Warehouse} warehouse
 * @param {Member} member
 */
export function titleOf({ model, database }, member) {
  if (typeof member === "number") return splitName(model.names[member]).short;
  const { id, schemas, isFolder } = member;
  if (member.byOwner) return schemas ? t("map.allOwners") : id || NO_OWNER;
  if (id === "*") return t(isFolder ? "map.allFolders" : "map.allSchemas");
  if (isFolder) return id.replace(/\/\*$/, "").replace(/^models\//, "");
  if (/^(KAFKA|VOLUME)(\.\*)?$/.test(id))
    return t(id.startsWith("KAFKA") ? "map.kafkaTopics" : "map.allVolumes");
  const short = database && id !== `${database}.*` && id.startsWith(`${database}.`);
  const title = short ? id.slice(database.length + 1) : id;
  return (schemas ? title.replace(/\.\*$/, "") : title) || t("map.noSchema");
}

/**
 * "12 schemas · 1,200 tables".
 * @param {Area} area
 */
export function contentsOf({ schemas = [], count, kind, byOwner }) {
  const folders = schemas.filter(({ isFolder }) => isFolder).length;
  // The tables with no owner are not an owner.
  const others = byOwner ? schemas.filter(({ id }) => id).length : schemas.length - folders;
  return [
    folders && t("map.folders", { count: folders }),
    others && t(byOwner ? "map.owners" : "map.schemas", { count: others }),
    t(KIND_COUNTS[kind] ?? "map.tables", { count }),
  ]
    .filter(Boolean)
    .join(" · ");
}

/**
 * "12.4 CRU". Empty when the figure is unknown.
 * @param {Warehouse} warehouse
 * @param {Member} member
 */
export function costOf({ model, colours, hasCost }, member) {
  if (typeof member === "number") return colours().label(member);
  return hasCost && !costIsUnknown(member)
    ? lowerBound(member.isPartial, formatCost(member.size, model.about))
    : "";
}

/**
 * An area's share of all tables' cost, or of their number.
 * @param {Warehouse} warehouse
 * @param {Area} area
 */
export function shareOf({ total }, area) {
  if (costIsUnknown(area)) return "";
  const percent = (100 * area.size) / total;
  if (percent > 0 && percent < 0.1) return "<0.1%";
  return `${Number(percent.toFixed(percent < 10 || percent > 99 ? 1 : 0))}%`;
}

/**
 * What the members of an area are.
 * @param {Member[]} members
 */
export function nounOf(members) {
  if (typeof members[0] === "number") return "table";
  if (members[0]?.byOwner) return "owner";
  const areas = /** @type {Area[]} */ (members);
  if (areas.every(({ isFolder }) => isFolder)) return "folder";
  return areas.some(({ schemas, isFolder }) => schemas || isFolder) ? "group" : "schema";
}

/**
 * What a card outside the open area is called.
 * @param {Warehouse} warehouse
 * @param {Area} open
 * @param {import("./flows.js").Neighbour[]} merged
 */
export function neighbourTitle(warehouse, open, merged) {
  if (merged.length > 1) return t("map.others", { count: merged.length });
  const [{ area }] = merged;
  if (area !== open) return titleOf(warehouse, area);
  if (open.id !== "*") return t("map.restOf", { name: titleOf(warehouse, area) });
  return t(open.byOwner ? "map.otherOwners" : open.isFolder ? "map.otherFolders" : "map.otherSchemas");
}

/**
 * Whether an area has no cost to show but unknown ones.
 * @param {Pick<Area, "size" | "isPartial">} area
 */
export function costIsUnknown({ size, isPartial }) {
  return isPartial && !size;
}
