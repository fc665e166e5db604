/** @type {import("../../core/text.js").Catalog} */
export const common = {};
