/** @type {import("../../core/text.js").Catalog} */
export const site = { "site.allRuns": "All runs" };
