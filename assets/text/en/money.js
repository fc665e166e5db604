/** @type {import("../../core/text.js").Catalog} */
export const money = {};
