// The widget of several charts.

function render({ model, el }) {
  el.classList.add("ha-widget");
  const root = element("div", "ha-charts", el);
  const panels = [];

  function update() {
    const charts = model.get("charts");
    while (panels.length < charts.length) {
      const holder = element("div", "ha-chart", root);
      const panel = { canvas: element("canvas", "", holder) };
      panel.canvas.role = "img";
      panel.box = watchBox(holder, () => drawChart(panel.canvas, panel.box, panel.chart));
      panels.push(panel);
    }
    charts.forEach((chart, i) => {
      const panel = panels[i];
      if (panel.chart?.stamp === chart.stamp) return;
      panel.chart = chart;
      panel.canvas.ariaLabel = [chart.title, ...chart.series.map((s) => s.label)].join(" ").trim();
      drawChart(panel.canvas, panel.box, chart);
    });
  }

  model.on("change:charts", update);
  update();
  return () => panels.forEach((panel) => panel.box.stop());
}

export default { render };
