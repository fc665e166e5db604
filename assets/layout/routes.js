/**
 * Where everything ended up.
 * @typedef {object} Placement
 * @property {import("./grid.js").Grid} grid
 * @property {Float64Array} middle The y of each cell's middle.
 * @property {Float64Array} columnX Each column's left side.
 * @property {Float64Array} gutter The y of the free strip under each column's band.
 */

/** The radius of a turn's corners. */
const CORNER = 4;
/** Edges that change band spread over this many tracks. */
const TRACKS = 4;

/** The waypoints of all edges, in one growing buffer. */
class Waypoints {
  points = new Float32Array(256);
  count = 0;

  /**
   * @param {number} x
   * @param {number} y
   */
  add(x, y) {
    if (2 * this.count === this.points.length) {
      const grown = new Float32Array(2 * this.points.length);
      grown.set(this.points);
      this.points = grown;
    }
    this.points[2 * this.count] = x;
    this.points[2 * this.count++ + 1] = y;
  }

  /**
   * A U-turn beside a column, from one height to another.
   * @param {number} side The x of the column's side.
   * @param {number} reach How far the turn swings out; negative is to the left.
   * @param {number} fromY
   * @param {number} toY
   */
  turn(side, reach, fromY, toY) {
    const cornerX = side + reach - Math.sign(reach) * CORNER;
    const cornerY = Math.sign(toY - fromY) * Math.min(CORNER, Math.abs(toY - fromY) / 2);
    this.add(cornerX, fromY);
    this.add(side + reach, fromY + cornerY);
    this.add(side + reach, toY - cornerY);
    this.add(cornerX, toY);
  }
}

/**
 * Edge e's waypoints are the x,y pairs numbered routeStart[e] up to routeStart[e + 1].
 * @param {import("./adjacency.js").Graph} graph
 * @param {Placement} placement
 * @param {Int32Array | undefined} cellOffset See `Lanes`. Without lanes, long edges go direct.
 * @param {import("./layout.js").Metrics} metrics
 */
export function routeEdges({ from, to }, { grid, middle, columnX, gutter }, cellOffset, metrics) {
  const { column, start, cells } = grid;
  const { heights, cardWidth, rowGap, pitch } = metrics;
  const swing = Math.min(14, (pitch - cardWidth) / 4);
  const route = new Waypoints();

  /**
   * Follows the gutter if the step to an adjacent column leaves the band.
   * @type {(c: number, next: number, fromY: number, toY: number) => void}
   */
  const changeBand = (c, next, fromY, toY) => {
    if (gutter[c] === gutter[next]) return;
    const onward = next > c;
    const upper = Math.min(c, next);
    // Lower cells take the inner tracks, so that the turns nest.
    let track = 0;
    const tracks = Math.min(TRACKS, start[upper + 1] - start[upper]);
    while (track + 1 < tracks && middle[cells[start[upper + 1] - 1 - track]] > (onward ? fromY : toY))
      track++;
    const offset = (track * swing) / TRACKS;
    const y = gutter[upper] + offset;
    const reach = onward ? swing + offset : -swing - offset;
    route.turn(columnX[c] + (onward ? cardWidth : 0), reach, fromY, y);
    route.turn(columnX[next] + (onward ? 0 : cardWidth), -reach, y, toY);
  };

  /**
   * Leads edge e through the columns between its ends.
   * @type {(e: number, fromY: number, toY: number) => void}
   */
  const passColumns = (e, fromY, toY) => {
    const last = column[to[e]];
    let c = column[from[e]];
    const step = Math.sign(last - c);
    if (!step || (!cellOffset && c + step !== last)) return;
    let y = fromY;
    for (let inLane = false; cellOffset && c + step !== last; c += step, inLane = true) {
      const next = c + step;
      const laneY = middle[cellOffset[e] + next];
      changeBand(c, next, y, laneY);
      // A straight run needs only its two ends.
      if (inLane && laneY === y && gutter[c] === gutter[next]) route.count--;
      else route.add(columnX[next] + (step > 0 ? 0 : cardWidth), laneY);
      route.add(columnX[next] + (step > 0 ? cardWidth : 0), laneY);
      y = laneY;
    }
    changeBand(c, last, y, toY);
  };

  /**
   * Turns back round the source, and again round the target, in the gaps next to those cards.
   * @param {number} e
   */
  const loopBack = (e) => {
    const a = from[e];
    const b = to[e];
    const fromX = columnX[column[a]];
    const toX = columnX[column[b]];
    /** @type {(card: number, towards: number) => number} */
    const beside = (card, towards) =>
      middle[card] + ((towards < middle[card] - heights[card] ? -1 : 1) * (heights[card] + rowGap)) / 2;
    const inLane = cellOffset && column[a] - column[b] > 1;
    const toY = beside(b, middle[inLane ? cellOffset[e] + column[b] + 1 : a]);
    const fromY =
      column[a] === column[b] ? toY : beside(a, inLane ? middle[cellOffset[e] + column[a] - 1] : toY);
    route.turn(fromX + cardWidth, swing, middle[a], fromY);
    if (column[a] !== column[b]) {
      route.add(fromX, fromY);
      passColumns(e, fromY, toY);
      route.add(toX + cardWidth, toY);
    }
    route.turn(toX, -swing, toY, middle[b]);
  };

  const routeStart = new Int32Array(from.length + 1);
  for (let e = 0; e < from.length; e++) {
    const a = column[from[e]];
    const b = column[to[e]];
    const flowsOn = cellOffset || b === a + 1 || columnX[b] > columnX[a];
    if (b > a && flowsOn) passColumns(e, middle[from[e]], middle[to[e]]);
    else loopBack(e);
    routeStart[e + 1] = route.count;
  }
  return { routeStart, routePoints: route.points.slice(0, 2 * route.count) };
}
