// Which part of the scene is on the screen. It follows the scene until the user takes it over.

class Camera {
  x = 0;
  y = 0;
  scale = 0;
  isFree = false;

  // Eases towards showing everything left of `inset`, and returns the pixels still to go.
  follow(scene, box, inset, share) {
    if (this.isFree) return 0;
    const [low, high] = [[-1, -1], [1, 1]];
    scene.targets.forEach((value, i) => {
      low[i & 1] = Math.min(low[i & 1], value);
      high[i & 1] = Math.max(high[i & 1], value);
    });
    const spare = scene.outlines ? 1.3 : 0.6;
    const sizes = [box.width - inset - box.em, box.height - box.em];
    const fits = sizes.map((size, k) => Math.max(size, 40) / (high[k] - low[k] + spare));
    const scale = Math.min(...fits, 6.5 * box.em);
    const goal = {
      scale,
      x: (box.width - inset) / 2 - (scale * (low[0] + high[0])) / 2,
      y: box.height / 2 - (scale * (low[1] + high[1])) / 2,
    };
    const isFirst = !this.scale;
    const remaining = Math.abs(1 - this.scale / scale) * box.width + Math.hypot(goal.x - this.x, goal.y - this.y);
    for (const key in goal) this[key] += (goal[key] - this[key]) * (isFirst ? 1 : share);
    return remaining;
  }

  // Whether any node would be on the screen
  sees(scene, box) {
    return scene.nodes.some((_, node) => {
      const [x, y] = [this.x + scene.targets[2 * node] * this.scale, this.y + scene.targets[2 * node + 1] * this.scale];
      return x > 0 && x < box.width && y > 0 && y < box.height;
    });
  }

  pan(right, down) {
    Object.assign(this, { x: this.x + right, y: this.y + down, isFree: true });
  }

  // The point under the pointer stays there.
  zoom(factor, x, y) {
    const [sceneX, sceneY] = this.toScene(x, y);
    const scale = Math.max(0.3, Math.min(this.scale * factor, 400));
    Object.assign(this, { x: x - sceneX * scale, y: y - sceneY * scale, scale, isFree: true });
  }

  toScene(x, y) {
    return [(x - this.x) / this.scale, (y - this.y) / this.scale];
  }
}
