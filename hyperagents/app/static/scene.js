// Eases the positions of a scene and paints it. Python decides what is shown and where.

const PAIR = 0;
const FOCUS = "#c2185b";
const REACH_MS = 550;
const GHOST_MS = 900;

class Scene {
  constructor(data, before) {
    Object.assign(this, data);
    for (const name of ["ids", "parents", "degrees", "hyperedgeIds", "starts", "members"]) {
      this[name] = typed(Int32Array, data[name]);
    }
    for (const name of ["shades", "kinds", "isNear"]) this[name] = typed(Uint8Array, data[name]);
    this.targets = typed(Float32Array, data.targets);
    const count = this.ids.length;
    this.at = new Float32Array(2 * count);
    this.screen = new Float32Array(2 * count);
    this.radii = new Float32Array(count);
    this.grown = new Float32Array(count);
    this.hubs = new Float32Array(2 * this.kinds.length);
    this.#carryOver(before);
    this.#noteNewMembers(before);
    this.#noteDepartures(before);
    this.byShade = this.palette.map(() => []);
    this.shades.forEach((shade, node) => this.byShade[shade].push(node));
  }

  // A node goes on from where it was. A newcomer sprouts from its parent.
  #carryOver(before) {
    let old = 0;
    this.ids.forEach((id, node) => {
      while (before && before.ids[old] < id) old++;
      const isKnown = before?.ids[old] === id;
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
    if (this.kinds.length > 400) return;
    this.hyperedgeIds.forEach((id, hyperedge) => {
      const size = this.starts[hyperedge + 1] - this.starts[hyperedge];
      const known = before?.reaching.get(id);
      const settled = known?.size ? known.size : Math.max(1, size - 1);
      const since = before?.reaching.size ? performance.now() : -Infinity;
      this.reaching.set(id, known?.size === size ? known : { size, settled, since });
    });
  }

  // What has gone lingers for a moment as a ghost: a ring for a node, a dashed line for a membership.
  #noteDepartures(before) {
    const since = performance.now();
    this.ghosts = before?.ghosts.filter((ghost) => since - ghost.since < GHOST_MS) ?? [];
    if (!before?.unit || !this.showsDepartures || before.kinds.length > 400) return;
    const ids = new Set(this.ids);
    const placeOf = new Map(Array.from(this.hyperedgeIds, (id, place) => [id, place]));
    const idsIn = (scene, place) =>
      Array.from(scene.members.subarray(scene.starts[place], scene.starts[place + 1]), (node) => scene.ids[node]);
    const pointOf = (node) => [before.screen[2 * node], before.screen[2 * node + 1]];
    before.ids.forEach((id, node) => {
      if (!ids.has(id)) this.ghosts.push({ since, at: pointOf(node), radius: before.radii[node] });
    });
    before.hyperedgeIds.forEach((id, place) => {
      const staying = new Set(placeOf.has(id) ? idsIn(this, placeOf.get(id)) : []);
      for (const node of before.members.subarray(before.starts[place], before.starts[place + 1])) {
        const from = [before.hubs[2 * place], before.hubs[2 * place + 1]];
        if (!staying.has(before.ids[node])) this.ghosts.push({ since, at: pointOf(node), from });
      }
    });
  }

  #paintGhosts(context, box) {
    context.strokeStyle = FOCUS;
    context.lineWidth = 0.14 * box.em;
    for (const { since, at, from, radius } of this.ghosts) {
      const age = Math.min(1, (performance.now() - since) / GHOST_MS);
      context.globalAlpha = 1 - age;
      context.setLineDash(from ? [0.3 * box.em, 0.4 * box.em] : []);
      if (from) {
        context.beginPath();
        context.moveTo(...from);
        context.lineTo(...at);
      } else circle(context, ...at, radius + age * box.em);
      context.stroke();
    }
    context.setLineDash([]);
    context.globalAlpha = 1;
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

  paint(context, camera, box) {
    const { screen, radii } = this;
    // Neighbours are one unit apart, so a unit on screen sets the size of everything.
    this.unit = Math.min(camera.scale, 3.4 * box.em);
    const dot = Math.max(0.07 * box.em, 0.17 * this.unit);
    for (let node = 0; node < radii.length; node++) {
      screen[2 * node] = camera.x + this.at[2 * node] * camera.scale;
      screen[2 * node + 1] = camera.y + this.at[2 * node + 1] * camera.scale;
      const size = this.degrees[node] ? 0.62 + 0.3 * Math.sqrt(this.degrees[node]) : 0.7;
      radii[node] = Math.min(dot * size, 2 * dot + 0.25 * box.em) * this.grown[node];
    }
    this.#placeHubs();
    context.lineCap = context.lineJoin = "round";
    if (this.outlines) this.#paintOutlines(context);
    else this.#paintSpokes(context);
    this.#paintNodes(context, box);
    if (this.focus) this.#paintFocus(context, box);
    this.#paintGhosts(context, box);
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

  #pointsOf(hyperedge) {
    const members = this.members.subarray(this.starts[hyperedge], this.starts[hyperedge + 1]);
    const points = Array.from(members, (node) => [this.screen[2 * node], this.screen[2 * node + 1]]);
    const { settled, since } = this.reaching.get(this.hyperedgeIds[hyperedge]) ?? {};
    const left = Math.max(0, 1 - (performance.now() - since) / REACH_MS) ** 2;
    for (let i = Math.max(1, settled); left && i < points.length; i++) {
      points[i] = points[i].map((value, k) => value + (points[settled - 1][k] - value) * left);
    }
    return points;
  }

  #paintOutlines(context) {
    const groups = [];
    this.kinds.forEach((kind, hyperedge) => {
      if (kind === PAIR) this.#paintHyperedge(context, hyperedge, 0.55, false);
      else groups.push(hyperedge);
    });
    for (const hyperedge of groups) this.#paintHyperedge(context, hyperedge, 1, false);
  }

  #paintHyperedge(context, hyperedge, alpha, isBold) {
    const points = this.#pointsOf(hyperedge);
    if (!points.length) return;
    const kind = this.kinds[hyperedge];
    const width = Math.max(1, (isBold ? 0.09 : 0.035) * this.unit, isBold * 2);
    context.strokeStyle = context.fillStyle = isBold && kind === PAIR ? INK : this.kindColours[kind];
    if (this.outlines && kind !== PAIR && !isBold) {
      const tints = this.kindTints[kind];
      context.strokeStyle = context.fillStyle = tints[this.hyperedgeIds[hyperedge] % tints.length];
    }
    context.globalAlpha = alpha;
    context.lineWidth = width;
    if (kind === PAIR || !this.outlines) {
      const hub = kind === PAIR ? points[0] : this.hubs.subarray(2 * hyperedge, 2 * hyperedge + 2);
      context.lineWidth = width * (this.outlines ? 1.7 : 1);
      context.beginPath();
      for (const point of points) {
        context.moveTo(...hub);
        context.lineTo(...point);
      }
      context.stroke();
      if (kind !== PAIR) this.#paintHub(context, hyperedge, 1.5);
    } else {
      const pad = this.unit * Math.min(0.52, 0.18 + 0.036 * points.length + 0.03 * (this.hyperedgeIds[hyperedge] % 3));
      traceOutline(context, points, pad);
      context.stroke();
      context.globalAlpha = alpha * (isBold ? 0.22 : 0.09);
      context.fill();
    }
    context.globalAlpha = 1;
  }

  // Far spokes are faint hairlines, and only the newest are drawn: all would hide the rest.
  #paintSpokes(context) {
    const { starts, members, isNear, screen, hubs, kinds } = this;
    const far = this.kindColours.map(() => new Path2D());
    const near = this.kindColours.map(() => new Path2D());
    let farLeft = this.mostFarSpokes;
    for (let hyperedge = kinds.length - 1; hyperedge >= 0; hyperedge--) {
      const [first, end, kind] = [starts[hyperedge], starts[hyperedge + 1], kinds[hyperedge]];
      const from = kind === PAIR ? screen : hubs;
      const origin = kind === PAIR ? 2 * members[first] : 2 * hyperedge;
      for (let row = first + (kind === PAIR); row < end; row++) {
        const isClose = isNear[row] && (kind !== PAIR || isNear[first]);
        if (!isClose && farLeft-- <= 0) continue;
        const path = (isClose ? near : far)[kind];
        path.moveTo(from[origin], from[origin + 1]);
        path.lineTo(screen[2 * members[row]], screen[2 * members[row] + 1]);
      }
    }
    context.lineCap = "butt";
    const farCount = this.mostFarSpokes - Math.max(farLeft, 0);
    const strokeAll = (paths, alpha, width) => {
      [context.globalAlpha, context.lineWidth] = [alpha, width];
      paths.forEach((path, kind) => {
        context.strokeStyle = kind === PAIR && alpha === 1 ? MUTED : this.kindColours[kind];
        context.stroke(path);
      });
    };
    const hairline = 1 / (window.devicePixelRatio || 1);
    const farAlpha = Math.min(0.7, 5 / Math.sqrt(farCount + this.ids.length));
    strokeAll(far, farAlpha, farCount < 250 ? Math.max(1, 0.025 * this.unit) : hairline);
    strokeAll(near, 1, this.ids.length > 700 && this.unit < 25 ? hairline : Math.max(1.6, 0.06 * this.unit));
    for (let hyperedge = 0; hyperedge < kinds.length; hyperedge++) {
      if (kinds[hyperedge] === PAIR || starts[hyperedge] === starts[hyperedge + 1]) continue;
      context.fillStyle = this.kindColours[kinds[hyperedge]];
      this.#paintHub(context, hyperedge, 1);
    }
  }

  #paintHub(context, hyperedge, boost) {
    const size = this.starts[hyperedge + 1] - this.starts[hyperedge];
    const nearSize = this.kindGrows[this.kinds[hyperedge]] ? size : 3;
    const side = boost * Math.max(1.6, 0.14 * this.unit) * Math.min(Math.sqrt(nearSize), 5);
    const [x, y] = [this.hubs[2 * hyperedge], this.hubs[2 * hyperedge + 1]];
    context.fillRect(x - side / 2, y - side / 2, side, side);
  }

  #paintNodes(context, box) {
    this.byShade.forEach((nodes, shade) => {
      context.fillStyle = this.palette[shade];
      for (const node of nodes) this.#paintNode(context, node);
    });
    context.strokeStyle = FOCUS;
    context.lineWidth = 0.12 * box.em;
    for (const node of this.pinned) {
      const half = this.radii[node] + 0.25 * box.em;
      context.strokeRect(this.screen[2 * node] - half, this.screen[2 * node + 1] - half, 2 * half, 2 * half);
    }
  }

  #paintNode(context, node) {
    const [x, y, radius] = [this.screen[2 * node], this.screen[2 * node + 1], this.radii[node]];
    if (radius < 1.9) return context.fillRect(x - 0.9 * radius, y - 0.9 * radius, 1.8 * radius, 1.8 * radius);
    circle(context, x, y, radius);
    context.fill();
    if (radius > 4.5) {
      [context.strokeStyle, context.lineWidth] = ["#fff", 1.2];
      context.stroke();
    }
    if (this.names && radius > Math.max(7, 3.6 * this.names[node].length)) {
      const fill = context.fillStyle;
      [context.textAlign, context.textBaseline] = ["center", "middle"];
      [context.font, context.fillStyle] = [font(Math.min(1.25 * radius, 0.36 * this.unit), 600), "#fff"];
      context.fillText(this.names[node], x, y + 0.5, 1.8 * radius);
      context.fillStyle = fill;
    }
  }

  #paintFocus(context, box) {
    const { hyperedges, faint, nodes, tags } = this.focus;
    context.fillStyle = "#ffffffb0";
    context.fillRect(0, 0, box.width, box.height);
    for (const hyperedge of faint) this.#paintHyperedge(context, hyperedge, 0.75, false);
    for (const hyperedge of hyperedges) this.#paintHyperedge(context, hyperedge, 1, true);
    for (const node of nodes) {
      context.fillStyle = this.palette[this.shades[node]];
      this.#paintNode(context, node);
    }
    const taken = [];
    for (const [node, text] of tags) {
      const [x, y] = [this.screen[2 * node], this.screen[2 * node + 1]];
      const ring = this.radii[node] + 0.25 * box.em;
      [context.strokeStyle, context.lineWidth] = [FOCUS, 0.18 * box.em];
      circle(context, x, y, ring);
      context.stroke();
      if (!text) continue;
      [context.font, context.textAlign, context.textBaseline] = [font(box.em, 700), "center", "middle"];
      [context.strokeStyle, context.fillStyle, context.lineWidth] = ["#fff", FOCUS, 0.3 * box.em];
      const half = context.measureText(text).width / 2 + 2;
      const middle = Math.max(half, Math.min(x, box.width - half));
      const isFree = (top) =>
        top > 0.6 * box.em &&
        taken.every(([a, b, reach]) => Math.abs(a - middle) > half + reach || Math.abs(b - top) > box.em);
      const above = y - ring - 0.7 * box.em;
      const below = y + ring + 0.8 * box.em;
      const place = [middle, [above, below, below + 1.1 * box.em].find(isFree) ?? above];
      taken.push([...place, half]);
      context.strokeText(text, ...place);
      context.fillText(text, ...place);
    }
  }

  // What lies under the pointer: {node} or {hyperedge}, by place in this scene.
  pick(context, x, y) {
    const nearest = (points, reach) => {
      let [best, found] = [0, -1];
      for (let i = 0; 2 * i < points.length; i++) {
        const spare = reach(i) - Math.hypot(points[2 * i] - x, points[2 * i + 1] - y);
        if (spare > best) [best, found] = [spare, i];
      }
      return found;
    };
    const slack = this.outlines ? 4 : 1;
    const node = nearest(this.screen, (i) => this.radii[i] + slack);
    if (node >= 0) return { node };
    const hub = this.outlines ? -1 : nearest(this.hubs, (i) => (this.kinds[i] === PAIR ? 0 : 7));
    if (hub >= 0) return { hyperedge: hub };
    const closeNode = nearest(this.screen, (i) => this.radii[i] + 5);
    if (closeNode >= 0) return { node: closeNode };
    let [hyperedge, smallest] = [undefined, Infinity];
    context.save();
    context.resetTransform();
    for (let i = 0; i < this.kinds.length; i++) {
      const size = this.starts[i + 1] - this.starts[i];
      if (!size || size >= smallest || (!this.outlines && (size > 2 || this.ids.length > 700))) continue;
      traceOutline(context, this.#pointsOf(i), size === 2 ? 4 : 0.35 * this.unit);
      if (context.isPointInPath(x, y)) [hyperedge, smallest] = [i, size];
    }
    context.restore();
    return { hyperedge };
  }
}
