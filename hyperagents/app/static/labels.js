// The legend and the inspector's card. Text is only ever set as text.

function showLegend(legend, entries) {
  legend.replaceChildren();
  for (const { shape, colours, before, label } of entries) {
    const entry = element("span", "ha-key", legend, before ?? "");
    const swatch = element("i", `ha-${shape}`, entry);
    swatch.style.color = colours[0];
    if (colours.length > 1) swatch.style.background = `linear-gradient(to right, ${colours})`;
    entry.append(label);
  }
}

function makeInspector(parent, close) {
  const card = element("div", "ha-inspector", parent);
  const button = element("button", "", card, "×");
  Object.assign(button, { onclick: close, ariaLabel: "Close" });
  const [title, facts] = [element("b", "", card), element("div", "", card)];
  const holder = element("div", "ha-chart", card);
  const canvas = element("canvas", "", holder);
  let chart;
  const box = watchBox(holder, () => chart && drawChart(canvas, box, chart));
  return {
    stop: box.stop,
    width: () => (chart ? box.width + box.em : 0),
    show(agent) {
      card.hidden = !agent;
      chart = agent?.chart;
      if (!agent) return;
      title.textContent = agent.title;
      facts.replaceChildren();
      for (const fact of agent.facts) element("p", "", facts, fact);
      drawChart(canvas, box, chart);
    },
  };
}
