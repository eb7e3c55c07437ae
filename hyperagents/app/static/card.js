// The card of the selected node or hyperedge, and the box that finds a node.

function makeCard(parent, send) {
  const card = element("div", "ha-inspector", parent);
  const close = element("button", "ha-close", card, "×");
  Object.assign(close, { onclick: () => card.hidden || send({ type: "select" }), ariaLabel: "Close the card" });
  const [title, facts] = [element("b", "", card), element("div", "", card)];
  const around = element("button", "ha-link", card, "Show its surroundings");
  const others = element("div", "", card);
  const holder = element("div", "ha-chart", card);
  const canvas = element("canvas", "", holder);
  let chart, listed;
  const box = watchBox(holder, () => chart && drawChart(canvas, box, chart));
  card.hidden = true;
  return {
    stop: box.stop,
    width: () => (chart ? box.width + box.em : 0),
    show(scene) {
      card.hidden = !scene.card;
      chart = scene.card?.chart;
      if (!scene.card) return;
      title.textContent = scene.card.title;
      facts.replaceChildren();
      for (const fact of scene.card.facts) element("p", "", facts, fact);
      drawChart(canvas, box, chart);
      const { node } = scene.selected;
      around.hidden = !scene.canCentre || node === undefined || node === scene.centre;
      around.onclick = () => send({ type: "centre", node });
      if (listed === String(scene.others)) return;
      listed = String(scene.others);
      others.replaceChildren(scene.others.length ? "Also found:" : "");
      for (const [node, name] of scene.others) {
        element("button", "ha-link", others, name).onclick = () => send({ type: "select", node });
      }
    },
  };
}

function makeSearch(parent, send) {
  const box = element("input", "ha-search", parent);
  Object.assign(box, { type: "search", placeholder: "Find a node", ariaLabel: "Find a node" });
  box.onkeydown = (event) => {
    event.stopPropagation(); // a notebook has shortcuts of its own
    if (event.key !== "Enter") return;
    send({ type: "search", text: box.value });
    box.blur();
  };
}
