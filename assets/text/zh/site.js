/** @type {import("../../core/text.js").Catalog} */
export const site = { "site.allRuns": "全部运行" };
