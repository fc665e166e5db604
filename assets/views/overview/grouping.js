import { groupOf } from "./warehouse.js";

/** @typedef {import("./warehouse.js").Area} Area */
/** @typedef {import("./warehouse.js").Member} Member */
/** @typedef {import("./warehouse.js").Warehouse} Warehouse */

/** Up to this many schemas are shown as they are. */
const MOST_UNGROUPED = 18;
const NEXT_WORD = /^[^./]*:\/+|^[^.]*\.|^[^_-]*[_-]/;
/** Nearly every folder is under `models/`, which therefore makes no group. */
const NEXT_FOLDER = /^(models\/)?[^/]+(\/|$)/;

/** @type {WeakMap<Area, Member[]>} */
const known = new WeakMap();

/**
 * What an area opens into, most expensive first.
 * @param {Warehouse} warehouse
 * @param {Area} area
 */
export function membersOf({ sizeOf }, area) {
  let members = known.get(area);
  if (!members) {
    members = area.tables ? [...area.tables] : partsOf(area);
    members.sort((a, b) => sizeOf(b) - sizeOf(a));
    known.set(area, members);
  }
  return members;
}

/**
 * The areas from the whole warehouse down to one. For an unknown id, it is only the warehouse.
 * @param {Warehouse} warehouse
 * @param {string | null} id
 */
export function trailTo(warehouse, id) {
  const trail = [warehouse.root];
  for (let area = warehouse.root; id !== null && area.schemas && area.id !== id; ) {
    const next = /** @type {Area[]} */ (membersOf(warehouse, area)).find(
      (part) => part.id === id || (part.schemas && `${id}/`.startsWith(part.id.slice(0, -1))),
    );
    if (!next) break;
    trail.push(next);
    area = next;
  }
  return trail;
}

/** @param {Area} group */
export function partsOf(group) {
  const schemas = group.schemas ?? [];
  if (group.byOwner || schemas.length <= MOST_UNGROUPED) return [...schemas];
  let parts = split(group);
  // A part that holds over half of the tables is split further. Beside folders, sources stay together.
  for (;;) {
    const bulk = parts.find(
      (part) => part.schemas && part.isFolder === group.isFolder && part.count > group.count / 2,
    );
    if (!bulk) return parts;
    parts = [...parts.filter((part) => part !== bulk), ...split(bulk)];
  }
}

/**
 * By the next part of the name: a storage scheme or a database if there is one, or else a word such as `ods_`.
 * Folders go by their next folder.
 * @param {Area} group
 * @returns {Area[]}
 */
function split({ id, schemas = [] }) {
  const start = id.length - 1;
  /** @type {Map<string, Area[]>} */
  const byPrefix = new Map();
  const parts = [];
  for (const schema of schemas) {
    const word = (schema.isFolder ? NEXT_FOLDER : NEXT_WORD).exec(schema.id.slice(start));
    if (!word) parts.push(schema);
    else {
      const prefix = schema.id.slice(0, start) + (schema.isFolder ? word[0].replace(/\/?$/, "/") : word[0]);
      if (!byPrefix.get(prefix)?.push(schema)) byPrefix.set(prefix, [schema]);
    }
  }
  for (const [prefix, members] of byPrefix)
    parts.push(members.length > 1 ? groupOf(prefix, members) : members[0]);
  return parts;
}
