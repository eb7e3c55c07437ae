// The positions of a scene, eased from the last one. Python decides what is shown and where.

const REACH_MS = 550;
const MOST_ANIMATED = 400; // hyperedges, for joining and leaving to be shown

class Scene {
  constructor(data, before) {
    Object.assign(this, data);
    this.outlines = this.style === "outlines";
    this.targets = this.positions.slice();
    this.#groupMembers();
    const count = this.nodes.length;
    this.at = new Float32Array(2 * count);
    this.screen = new Float32Array(2 * count);
    this.radii = new Float32Array(count);
    this.grown = new Float32Array(count);
    this.hubs = new Float32Array(2 * this.kinds.length);
    this.focus = focusOf(this);
    this.#carryOver(before);
    this.#noteNewMembers(before);
    this.ghosts = ghostsOf(this, before);
    this.byShade = this.palette.map(() => []);
    this.shades.forEach((shade, node) => this.byShade[shade].push(node));
  }

  // Sorts the incidences by hyperedge.
  #groupMembers() {
    const { hyperedgeOf, nodeOf, isNear } = this;
    const starts = (this.starts = new Int32Array(this.hyperedges.length + 1));
    for (const hyperedge of hyperedgeOf) starts[hyperedge + 1]++;
    for (let i = 1; i < starts.length; i++) starts[i] += starts[i - 1];
    const next = starts.slice();
    [this.members, this.isNear] = [new Int32Array(nodeOf.length), new Uint8Array(nodeOf.length)];
    this.tints = this.sources && new Array(nodeOf.length);
    for (let row = 0; row < nodeOf.length; row++) {
      const place = next[hyperedgeOf[row]]++;
      this.members[place] = nodeOf[row];
      this.isNear[place] = isNear[row];
      if (this.tints) this.tints[place] = this.sourcePalette[this.sources[row]];
    }
  }

  // A node goes on from where it was. A newcomer sprouts from its parent.
  #carryOver(before) {
    let old = 0;
    this.nodes.forEach((id, node) => {
      while (before && before.nodes[old] < id) old++;
      const isKnown = before?.nodes[old] === id;
      const sprouts = before && this.parents[node] < node && !this.focus;
      const [source, from] = isKnown
        ? [before.at, old]
        : sprouts
          ? [this.at, this.parents[node]]
          : [this.targets, node];
      this.at[2 * node] = source[2 * from];
      this.at[2 * node + 1] = source[2 * from + 1];
      this.grown[node] = isKnown ? before.grown[old] : 0;
    });
  }

  // In a small picture a hyperedge visibly reaches out to its new members.
  #noteNewMembers(before) {
    this.reaching = new Map();
    if (this.kinds.length > MOST_ANIMATED) return;
    this.hyperedges.forEach((id, hyperedge) => {
      const size = this.starts[hyperedge + 1] - this.starts[hyperedge];
      const known = before?.reaching.get(id);
      const settled = known?.size ? known.size : Math.max(1, size - 1);
      const since = before?.reaching.size ? performance.now() : -Infinity;
      this.reaching.set(id, known?.size === size ? known : { size, settled, since });
    });
  }

  // Returns how far the furthest node still has to go.
  ease(share) {
    let furthest = 0;
    for (let i = 0; i < this.at.length; i++) {
      const gap = this.targets[i] - this.at[i];
      this.at[i] += gap * share;
      furthest = Math.max(furthest, Math.abs(gap));
    }
    for (let node = 0; node < this.grown.length; node++) {
      this.grown[node] += (1 - this.grown[node]) * share;
      furthest = Math.max(furthest, 1 - this.grown[node]);
    }
    return furthest;
  }

  // Works out where on the screen each node and hub is, and how large.
  project(camera, box) {
    const { screen, radii } = this;
    // Neighbours are one unit apart, so a unit on screen sets the size of everything.
    this.unit = Math.min(camera.scale, 3.4 * box.em);
    const dot = Math.max(0.07 * box.em, 0.17 * this.unit);
    for (let node = 0; node < radii.length; node++) {
      screen[2 * node] = camera.x + this.at[2 * node] * camera.scale;
      screen[2 * node + 1] = camera.y + this.at[2 * node + 1] * camera.scale;
      radii[node] = Math.min(dot * this.bulks[node], 2 * dot + 0.25 * box.em) * this.grown[node];
    }
    this.#placeHubs();
  }

  #placeHubs() {
    const { starts, members, isNear, screen, hubs } = this;
    for (let hyperedge = 0; hyperedge < this.kinds.length; hyperedge++) {
      const [first, end] = [starts[hyperedge], starts[hyperedge + 1]];
      let [x, y, total] = [0, 0, 0];
      for (let row = first; row < end; row++) {
        const weight = isNear[row] || end - first === 2 ? 1 : 0.02 / (end - first);
        x += weight * screen[2 * members[row]];
        y += weight * screen[2 * members[row] + 1];
        total += weight;
      }
      const aside = end - first === 1 ? 0.35 * this.unit : 0;
      hubs[2 * hyperedge] = x / total + aside * Math.cos(2.4 * hyperedge);
      hubs[2 * hyperedge + 1] = y / total + aside * Math.sin(2.4 * hyperedge);
    }
  }

  membersOf(hyperedge) {
    return this.members.subarray(this.starts[hyperedge], this.starts[hyperedge + 1]);
  }

  pointOf(node) {
    return [this.screen[2 * node], this.screen[2 * node + 1]];
  }

  // Its members on the screen, with the newest still on their way.
  pointsOf(hyperedge) {
    const points = Array.from(this.membersOf(hyperedge), (node) => this.pointOf(node));
    const { settled, since } = this.reaching.get(this.hyperedges[hyperedge]) ?? {};
    const left = Math.max(0, 1 - (performance.now() - since) / REACH_MS) ** 2;
    for (let i = Math.max(1, settled); left && i < points.length; i++) {
      points[i] = points[i].map((value, k) => value + (points[settled - 1][k] - value) * left);
    }
    return points;
  }
}
