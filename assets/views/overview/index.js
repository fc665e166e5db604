/** @type {import("../index.js").ViewEntry[]} */
export const OVERVIEW_VIEWS = [];
