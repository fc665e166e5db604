/** @type {import("../../core/text.js").Catalog} */
export const stage = {};
