import { layerColumns, wrapTallLayers } from "./columns.js";
import { placeCells } from "./coordinates.js";
import { foldLongBlocks } from "./folding.js";
import { buildGrid, stackInOrder } from "./grid.js";
import { reserveLanes } from "./lanes.js";
import { measureGraph } from "./layers.js";
import { gatherRelatives, reduceCrossings } from "./ordering.js";
import { packBlocks } from "./packing.js";
import { routeEdges } from "./routes.js";

/**
 * @typedef {object} LayoutOptions
 * @property {number} cardWidth
 * @property {number} cardHeight
 * @property {Float32Array} [heights] Each card's own height.
 * @property {number} columnGap
 * @property {number} rowGap
 * @property {number} aspect The viewport's width over its height.
 * @property {Int32Array} [layers] Fixes each node's layer. Layers then run left to right across
 *   all subgraphs and are never folded, though a very tall one still wraps.
 * @property {Float32Array} [order] Each node's previous y, or NaN. Nodes that have one keep
 *   their order within their column.
 */

/**
 * @typedef {object} Geometry
 * @property {Float32Array} x Each card's left side.
 * @property {Float32Array} y Each card's top.
 * @property {number} width Of the cards and routes together, which start at 0, 0.
 * @property {number} height
 * @property {Int32Array} routeStart Edge e has waypoints routeStart[e] up to routeStart[e + 1].
 * @property {Float32Array} routePoints Waypoint p is at routePoints[2p], routePoints[2p + 1].
 */

/** @typedef {Geometry & import("./layers.js").Measures} Layout */

/**
 * The options as each step needs them. `pitch` is the distance from one column to the next.
 * @typedef {LayoutOptions & { heights: Float32Array, pitch: number }} Metrics
 */

/** Larger graphs get no lanes: their long edges go direct. */
const MOST_CARDS_WITH_LANES = 1500;
/** Lanes add height, so the cards alone aim at a shape this much wider. */
const LANE_ALLOWANCE = 1.25;

/**
 * Lays a graph out in layers from left to right. The same input gives the same result.
 * @param {import("./adjacency.js").Graph} graph
 * @param {LayoutOptions} options
 * @returns {Layout}
 */
export function layoutGraph(graph, options) {
  const { count } = graph;
  const metrics = {
    ...options,
    heights: options.heights ?? new Float32Array(count).fill(options.cardHeight),
    pitch: options.cardWidth + options.columnGap,
    // A hidden viewport has no shape.
    aspect: options.aspect > 0 && options.aspect < Infinity ? options.aspect : 1,
  };
  const measures = measureGraph(graph, options.layers);
  const block = options.layers ? new Int32Array(count) : measures.component;
  const blockCount = options.layers ? Math.min(1, count) : measures.componentCount;

  const { grid, blockStart, cellOffset } = arrangeGrid(
    graph,
    layerColumns(measures.layer, block, blockCount),
    metrics,
  );
  const middle = placeCells(grid, blockStart, metrics);
  const bands = foldLongBlocks(grid, blockStart, middle, metrics, !options.layers);
  const corners = packBlocks(bands, metrics, options.order && previousTops(options.order, block, blockCount));

  const columnX = new Float64Array(grid.columnCount);
  for (let b = 0; b < blockCount; b++) {
    for (let c = blockStart[b]; c < blockStart[b + 1]; c++) {
      columnX[c] = (corners.left[b] + bands.place[c]) * metrics.pitch;
      bands.shift[c] += corners.top[b];
      bands.gutter[c] += corners.top[b];
    }
  }
  for (let cell = 0; cell < middle.length; cell++) middle[cell] += bands.shift[grid.column[cell]];
  const placement = { grid, middle, columnX, gutter: bands.gutter };
  const { routeStart, routePoints } = routeEdges(graph, placement, cellOffset, metrics);
  return { ...measures, ...frameCards(placement, routePoints, metrics), routeStart, routePoints };
}

/**
 * Decides each card's column and each column's order, with lanes where they are affordable.
 * @param {import("./adjacency.js").Graph} graph
 * @param {import("./columns.js").Columns} layers
 * @param {Metrics} metrics
 */
function arrangeGrid(graph, layers, metrics) {
  const wantsLanes = graph.count <= MOST_CARDS_WITH_LANES;
  const layered = buildGrid(graph.count, layers.column, layers.columnCount, graph);
  gatherRelatives(layered, metrics.order);
  const aspect = metrics.aspect * (wantsLanes ? LANE_ALLOWANCE : 1);
  const columns = wrapTallLayers(layered, layers.blockStart, metrics, aspect);
  const lanes = wantsLanes ? reserveLanes(graph, columns) : null;
  const grid = lanes?.grid ?? buildGrid(graph.count, columns.column, columns.columnCount, graph);
  if (lanes) reduceCrossings(grid, lanes.level, metrics.order);
  else stackInOrder(grid, layered.cells);
  return { grid, blockStart: columns.blockStart, cellOffset: lanes?.cellOffset };
}

/**
 * The least previous y in each block, or Infinity for a new block.
 * @param {Float32Array} order
 * @param {Int32Array} block
 * @param {number} blockCount
 */
function previousTops(order, block, blockCount) {
  const tops = new Float64Array(blockCount).fill(Infinity);
  for (let v = 0; v < block.length; v++) if (order[v] < tops[block[v]]) tops[block[v]] = order[v];
  return tops;
}

/**
 * Finds the cards' corners, and moves them and the routes so that the drawing starts at 0, 0.
 * @param {import("./routes.js").Placement} placement
 * @param {Float32Array} routePoints
 * @param {Metrics} metrics
 */
function frameCards({ grid: { column }, middle, columnX }, routePoints, { heights, cardWidth }) {
  let left = 0;
  let top = 0;
  let right = 0;
  let bottom = 0;
  for (let i = 0; i < routePoints.length; i += 2) {
    left = Math.min(left, routePoints[i]);
    right = Math.max(right, routePoints[i]);
    top = Math.min(top, routePoints[i + 1]);
    bottom = Math.max(bottom, routePoints[i + 1]);
  }
  for (let i = 0; i < routePoints.length; i++) routePoints[i] -= i % 2 ? top : left;
  const x = new Float32Array(heights.length);
  const y = new Float32Array(heights.length);
  for (let v = 0; v < heights.length; v++) {
    x[v] = columnX[column[v]] - left;
    y[v] = middle[v] - heights[v] / 2 - top;
    right = Math.max(right, columnX[column[v]] + cardWidth);
    bottom = Math.max(bottom, middle[v] + heights[v] / 2);
  }
  return { x, y, width: right - left, height: bottom - top };
}
