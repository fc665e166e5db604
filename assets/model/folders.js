import { groupsByOwner } from "./owners.js";
import { schemaRuns } from "./schemas.js";

/** Folders take the place of schemas in a report where at least this share of the tables has one. */
const LEAST_SHARE = 0.25;

/**
 * Whether the overview and the map group tables by their dbt folders.
 * @param {import("../app.js").App} app
 */
export function groupsByFolder(app) {
  return app.store.get("group") !== "schema" && !groupsByOwner(app) && hasFolders(app.model);
}

/** @param {import("./model.js").Model} model */
export function hasFolders({ folders, graph }) {
  if (!folders || folders.names.length < 2) return false;
  return folders.tables.filter((folder) => folder >= 0).length >= LEAST_SHARE * graph.count;
}

/**
 * The tables by folder, in the form of `schemaRuns`. One with no folder, such as a dbt source, stays in its schema.
 * @param {import("./model.js").Model} model
 */
export function folderRuns(model) {
  return model.once("folderRuns", () =>
    schemaRuns(model).flatMap(({ schema, first, end }) =>
      Array.from({ length: end - first }, (_, at) => {
        const folder = model.folders?.names[model.folders.tables[first + at]];
        return {
          schema: folder ?? schema,
          isFolder: Boolean(folder),
          first: first + at,
          end: first + at + 1,
        };
      }),
    ),
  );
}
